"""Questions for the user. They are logged, any client may answer, and the first answer wins."""

import asyncio
from collections.abc import Callable
from typing import Protocol

from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import Answer, Dialog
from roost.app.protocol.events import Question
from roost.app.protocol.records import Answered, Asked, Record


class Stakes(Protocol):
    """What a permission question is about."""

    is_over: asyncio.Event
    """Set once it has been answered or withdrawn, and any rule that was chosen is saved."""

    @property
    def rules_offered(self) -> tuple[str, ...]: ...

    def would_be_allowed_by(self, rules: tuple[str, ...]) -> bool: ...


class Questions:
    def __init__(self, record: Callable[[Record], Record]) -> None:
        self.current: Question | None = None
        self.stakes: dict[str, Stakes] = {}
        """By call, while it waits for permission."""
        self.saving = asyncio.Lock()
        """Held while a rule is saved, since it may make the next question needless."""
        self._record = record
        self._one_at_a_time = asyncio.Lock()
        self._answer: asyncio.Future[Answer | None] | None = None
        self._is_moot: Callable[[], bool] = lambda: False

    async def ask(
        self, dialog: Dialog, call: str | None = None, is_moot: Callable[[], bool] = lambda: False
    ) -> Answer | None:
        """None if something changed so that the question no longer needs an answer."""
        had_to_wait = self._one_at_a_time.locked() or self.saving.locked()
        async with self._one_at_a_time:
            async with self.saving:
                if had_to_wait and is_moot():
                    return None
            asked = self._record(Asked(dialog, call))
            assert isinstance(asked, Asked)
            self.current, self._is_moot = Question(asked.id, asked.dialog, call), is_moot
            self._answer = asyncio.get_running_loop().create_future()
            try:
                return await self._answer
            finally:
                self.current = self._answer = None

    def answer(self, question: int, answer: Answer) -> None:
        if not (
            self.current
            and self.current.id == question
            and self._answer
            and not self._answer.done()
        ):
            raise RoostError("That question has already been answered.")
        dialog = self.current.dialog
        if answer.choice not in (dialog.dismissal, *(choice.id for choice in dialog.choices)):
            raise RoostError(f"{answer.choice!r} is not one of the choices.")
        self._record(Answered(question, answer))
        self._settle(answer)

    def reconsider(self) -> None:
        if self._answer and not self._answer.done() and self._is_moot():
            self._settle(None)

    def _settle(self, answer: Answer | None) -> None:
        assert self._answer
        self._answer.set_result(answer)
        self.current = None
