"""The line on which a dialog or a picker is answered."""

import asyncio
from collections.abc import Awaitable
from functools import partial

from roost.app.client.composing.composer import Composer
from roost.app.client.composing.draft import Query
from roost.app.client.front_end import FrontEnd
from roost.app.client.terminal_text import Pasted
from roost.app.line.editor import Editor
from roost.app.line.input_line import Line
from roost.app.line.keyboard import Key
from roost.app.line.stage import Stage


class _Plain(Composer):
    """It has the prompt's editing keys and no more. It may hold a secret, so none of it is kept."""

    @property
    def vim(self) -> None:
        return None

    def type(self, characters: str) -> None:
        self.insert(characters)

    def paste(self, text: str) -> None:
        self.insert(" ".join(text.strip().splitlines()))

    def settle(self, *, completes: bool = True) -> None:
        self.view.show_draft()


class Pressed(str):
    """The action of a key that ended the line, in place of its text."""


class AnswerLine(Editor):
    def __init__(self, stage: Stage, front_end: FrontEnd, *tables: str) -> None:
        super().__init__(stage, _Plain(front_end.preferences.launch, front_end, "answer", ""))
        self._tables = tables
        self._entered: asyncio.Future[str] | None = None

    @property
    def contexts(self) -> tuple[str, ...]:
        return "Editing", *self._tables

    def line(self) -> Line:
        return super().line() if self._is_reading else Line()

    def claims(self, key: Key) -> bool:
        return key.is_text

    def take(self, key: Key | Pasted) -> None:
        if self._is_reading:
            super().take(key)

    def do(self, action: str) -> object:
        if action.endswith(":accept") and self._is_reading:
            self.console.keep(self.line())
            return self.end(self.composer.draft.text)
        return super().do(action)

    def ends_on(self, *actions: str) -> None:
        self.actions |= {action: partial(self.end, Pressed(action)) for action in actions}

    def end(self, text: str) -> Awaitable[object] | None:
        if not self._entered or self._entered.done():
            return None
        self._entered.set_result(text)
        return self.stage.next_move()

    async def read(self, label: str, value: str = "", *, is_secret: bool = False) -> str:
        self.label, self.is_secret = f"{label}: ", is_secret
        self._entered = asyncio.get_running_loop().create_future()
        self.composer.draft = Query()
        self.composer.insert(value)
        self.stage.note_move()
        return await self._entered

    @property
    def _is_reading(self) -> bool:
        return bool(self._entered and not self._entered.done())


def selection_label(count: int, *others: str, leaving: str = "cancel") -> str:
    numbers = ["1" if count == 1 else f"1 to {count}"] if count else []
    return ", ".join(("Enter selection", *numbers, *others, f"or Escape to {leaving}"))
