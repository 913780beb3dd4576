"""What it takes to find a conversation again, and to carry on with it."""

from contextlib import suppress

from roost.app.config.files import make_private_folder
from roost.app.config.project import branch_of
from roost.app.engine.feature import Feature
from roost.app.engine.state import Fold
from roost.app.engine.store import GUEST_SUFFIX
from roost.app.protocol.records import Granted, Record
from roost.app.protocol.topics.stored import BranchSeen


class LastBranch(Fold):
    def __init__(self) -> None:
        self.name = ""

    def apply(self, record: Record) -> None:
        if isinstance(record, BranchSeen):
            self.name = record.branch


class Resumption(Feature):
    main_only = True

    def opened(self, *, by_user: bool) -> None:
        session, model = self.session, self.session.configured.model
        is_carried_over = by_user and not (session.history.is_new or session.launch.flags.model)
        if is_carried_over and session.world.client.is_retired(model):
            session.configure(model="default")
            session.notice("warning", f"{model} is gone, so {session.configured.model} takes over.")

    async def before_request(self) -> None:
        session = self.session
        if (branch := branch_of(session.world.root)) != session.history.fold(LastBranch).name:
            session.record(BranchSeen(branch))

    def recorded(self, record: Record) -> None:
        update = record.grant.update if isinstance(record, Granted) else None
        if update and update.type == "addDirectories" and self.session.launch.interactive:
            for name in update.directories:
                self._sign_in_as_guest(name)

    def _sign_in_as_guest(self, name: str) -> None:
        """So that `-c` in an added directory finds this conversation without searching them all."""
        session, paths = self.session, self.session.world.paths
        folder = paths.sessions_of(paths.expand(name, session.world.root).resolve())
        with suppress(OSError):
            link = make_private_folder(folder) / f"{session.id}{GUEST_SUFFIX}"
            link.symlink_to(session.log_path)
