"""The program that runs a print-mode session. It is told what happens, and can be asked."""

import asyncio
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from msgspec import Raw

from roost.app.config.errors import RoostError
from roost.app.protocol.records import Event
from roost.app.protocol.topics.scripts import CallerAsked, CallerExcused
from roost.app.protocol.wire import raw

_GONE = "The program that runs this session has gone."


class Caller:
    def __init__(self, mask: Callable[[str], str], *, exists: bool) -> None:
        self._mask = mask
        self._exists = exists
        # Start-up hooks run before the program can know the session's id.
        self._early: list[Raw] = []
        self._send: Callable[[Raw], None] = self._early.append
        self._answers: dict[str, asyncio.Future[dict[str, Any]]] = {}

    def connect(self, send: Callable[[Raw], None]) -> None:
        self._send = send
        while self._early:
            send(self._early.pop(0))

    def disconnect(self) -> None:
        self._exists = False
        for question in list(self._answers):
            self.answer(question, {}, _GONE)

    def tell(self, event: Event) -> None:
        if self._exists:
            self._send(Raw(self._mask(bytes(raw(event)).decode()).encode()))

    async def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        """Send a control request. Raises `RoostError` if the answer is an error."""
        if not self._exists:
            raise RoostError(_GONE)
        question = str(uuid4())
        answer = self._answers[question] = asyncio.Future[dict[str, Any]]()
        # Unmasked, because what is asked about may come back as the input to run.
        self._send(raw(CallerAsked(question, request)))
        try:
            return await answer
        finally:
            if self._answers.pop(question, None):
                self.tell(CallerExcused(question))

    def answer(self, question: str, response: dict[str, Any], error: str | None) -> None:
        if not (answer := self._answers.pop(question, None)) or answer.done():
            return
        if error is None:
            answer.set_result(response)
        else:
            answer.set_exception(RoostError(error))
