"""Keeping the terminal told of the session in front of the user: title, progress and notices."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path

from roost.app.client.session import SessionClient
from roost.app.client.terminal import Terminal

QUESTION_SECONDS = 6.0
REPLY_SECONDS = 60.0


class Attention:
    def __init__(self, last_key: Callable[[], float]) -> None:
        """`last_key` is when the user last typed, by the monotonic clock."""
        self._last_key = last_key
        self._state: tuple[str, int | None, bool] = ("", None, False)
        self._terminal: Terminal | None = None
        self._timer: asyncio.TimerHandle | None = None

    def follow(self, session: SessionClient) -> None:
        status, terminal = session.status, session.front_end.terminal
        terminal.set_title(_title(session))
        terminal.set_busy(session.is_working and not status.question)
        before = self._state
        state = (session.id, status.question.id if status.question else None, session.is_working)
        if state == before:
            return
        self._cancel()
        self._state, self._terminal = state, terminal
        if status.question:
            self._notify_later(session, QUESTION_SECONDS, status.question.dialog.title)
        elif before[0] == session.id and before[2] and not session.is_working:
            self._notify_later(session, REPLY_SECONDS, "Waiting for your input")

    def stop(self) -> None:
        self._cancel()
        if self._terminal:
            self._terminal.set_busy(False)
        self._state, self._terminal = ("", None, False), None

    def _cancel(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _notify_later(self, session: SessionClient, seconds: float, text: str) -> None:
        began = time.monotonic()

        def check() -> None:
            if self._last_key() < began:
                session.front_end.terminal.notify(_title(session), text)
            # Typing shows that a reply has been seen, but a question still needs its answer.
            elif session.status.question:
                self._notify_later(session, seconds, text)

        self._timer = asyncio.get_running_loop().call_later(seconds, check)


def _title(session: SessionClient) -> str:
    status = session.status
    uses_name = session.front_end.preferences.settings.values.terminal_title_from_rename
    return (
        (status.name if uses_name else "")
        or status.generated_name
        or f"{Path(status.directory).name} · roost"
    )
