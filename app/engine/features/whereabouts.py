"""Logs the git branch that a conversation is on, for the list of conversations."""

from roost.app.config.project import branch_of
from roost.app.engine.feature import Feature
from roost.app.engine.state import Fold
from roost.app.protocol.records import Record
from roost.app.protocol.topics.stored import BranchSeen


class LastBranch(Fold):
    def __init__(self) -> None:
        self.name = ""

    def apply(self, record: Record) -> None:
        if isinstance(record, BranchSeen):
            self.name = record.branch


class Whereabouts(Feature):
    main_only = True

    async def before_request(self) -> None:
        session = self.session
        if (branch := branch_of(session.world.root)) != session.history.fold(LastBranch).name:
            session.record(BranchSeen(branch))
