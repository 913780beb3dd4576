"""Keeping a session in a mode that it may use."""

from roost.app.config.modes import NOT_FROM_A_BROWSER, UNSUPERVISED, default_mode, objection_to
from roost.app.engine.feature import Feature
from roost.app.engine.session import Session


class Modes(Feature):
    def opened(self, *, by_user: bool) -> None:
        session = self.session
        # These two are chosen for one sitting.
        is_over = by_user and session.configured.mode in ("plan", "bypassPermissions")
        if is_over and not session.history.is_new and not session.launch.flags.permission_mode:
            mode = default_mode(session.world.settings.values)
            is_usable = not objection_to(mode, session.launch, session.world.settings.values)
            session.configure(mode=mode if is_usable else "default")
        self._leave_if_unusable()

    async def before_request(self) -> None:
        self._leave_if_unusable()

    def _leave_if_unusable(self) -> None:
        session = self.session
        values = session.world.settings.values
        if objection := objection_to(session.configured.mode, session.launch, values):
            session.live.advise(f"{objection} The session is in manual mode.")
            session.configure(mode="default")


def keep_supervised(session: Session) -> None:
    """A setting, an agent's definition or an old log may have chosen the mode for a browser."""
    if session.configured.mode in UNSUPERVISED:
        session.notice("info", f"{NOT_FROM_A_BROWSER} The session is in manual mode.")
        session.configure(mode="default")
