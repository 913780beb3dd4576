"""A background session's scratch space, which goes with its row."""

from collections.abc import Iterable
from pathlib import Path

from roost.app.config.files import make_private_folder
from roost.app.engine.feature import Feature
from roost.app.engine.session import Session
from roost.app.permissions.assembly import with_places
from roost.app.permissions.policy import Policy


class JobFolder(Feature):
    def __init__(self, session: Session, folder: Path) -> None:
        super().__init__(session)
        self._scratch = make_private_folder(folder / "tmp")
        self._shaped: tuple[Policy, Policy] | None = None
        session.world.variables["CLAUDE_JOB_DIR"] = str(folder)

    async def briefing(self) -> Iterable[str]:
        return [f"Keep scratch files in {self._scratch}; other sessions share /tmp."]

    def shape_policy(self, policy: Policy) -> Policy:
        if not self._shaped or self._shaped[0] is not policy:
            self._shaped = policy, with_places(policy, [self._scratch], own=[self._scratch])
        return self._shaped[1]
