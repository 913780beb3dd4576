"""A recap for someone who comes back to the terminal."""

import time
from contextlib import suppress

from roost.app.client.session import SessionClient
from roost.app.config.env import switch
from roost.app.config.errors import RoostError
from roost.app.config.settings import Settings
from roost.app.protocol.topics.conversation import MeasureActivity

AWAY_SECONDS = 180
_FEWEST_PROMPTS = 3


class Absence:
    def __init__(self) -> None:
        self._began: float | None = None
        self._recapped: object = None

    def begin(self) -> None:
        self._began = self._began or time.time()

    async def end(self, session: SessionClient | None, settings: Settings) -> None:
        began, self._began = self._began, None
        is_wanted = switch(
            settings.env, "CLAUDE_CODE_ENABLE_AWAY_SUMMARY", settings.values.away_summary_enabled
        )
        was_long = began is not None and time.time() - began >= AWAY_SECONDS
        if not (is_wanted and was_long and session) or session.is_working or session.outage:
            return
        # Nobody asked for it, so its failure is nobody's problem.
        with suppress(RoostError):
            activity = await session.request(MeasureActivity(session.id))
            moment = (session.id, activity.last_reply)
            if activity.prompts >= _FEWEST_PROMPTS and moment != self._recapped:
                from roost.app.client.commands.asides import recap

                self._recapped = moment
                await recap(session)
