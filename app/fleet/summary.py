"""The one line that says what a session is doing."""

import asyncio
import time

from roost.app.engine.session import Session
from roost.app.fleet.digest import Digest
from roost.app.fleet.wording import one_line, sentences
from roost.app.protocol.topics.fleet import RowState

# Any faster and a list of them would be too restless to read.
_HOLD_SECONDS = 15
_OPENING_CHARACTERS = 2000


class Summary:
    def __init__(self, session: Session, text: str, ended: float | None) -> None:
        """`text` stands until a turn other than the one that `ended` begins or ends."""
        self._session = session
        self._digest = session.history.fold(Digest)
        self._text = text
        self._written_for = ended if text else -1
        self._held_until = 0.0
        self._timer: asyncio.TimerHandle | None = None

    @property
    def moment(self) -> float | None:
        """Changes whenever a turn begins or ends."""
        ending = self._digest.ending
        return self._session.state.turn_began or (ending.time if ending else None)

    def line(self, state: RowState) -> str:
        session = self._session
        if question := session.questions.current:
            return one_line(question.dialog.title)
        if state == "working" and session.live.delay:
            return one_line(session.live.delay)
        if self._written_for != self.moment:
            self._written_for, self._held_until = self.moment, 0
            self._text = "" if session.state.turn_began else self._result()
        if state != "working":
            return self._text
        if time.monotonic() >= self._held_until and (latest := self._latest_sentence()):
            self.hold(latest)
        return self._text or session.live.activity

    def hold(self, text: str) -> None:
        self._text, self._written_for = text, self.moment
        self._held_until = time.monotonic() + _HOLD_SECONDS - 0.1
        self.cancel()
        if self._session.state.turn_began:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(_HOLD_SECONDS, self._session.live.changed)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _latest_sentence(self) -> str:
        streamed = self._session.live.streamed_text
        if not self._text:
            # This is tried at every delta until it finds one, so it must stay cheap.
            streamed = streamed[:_OPENING_CHARACTERS]
        found = sentences(streamed, is_whole=False) or sentences(self._digest.last_words)
        return one_line(self._session.mask(found[-1])) if found else self._text

    def _result(self) -> str:
        if not (ending := self._digest.ending):
            return "space to send it a prompt"
        if ending.outcome == "done" and (said := sentences(self._digest.last_words)):
            # A closing question is what the user has to act on.
            return one_line(self._session.mask(said[-1] if said[-1].endswith("?") else said[0]))
        return one_line(ending.message) or ending.outcome.capitalize()
