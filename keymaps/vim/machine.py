"""The modes, and the keys that have yet to make a command."""

import time
from collections.abc import Callable, Collection
from typing import Literal

from roost.keymaps.buffer import Buffer, line_end, line_start
from roost.keymaps.vim import grammar
from roost.keymaps.vim.commands import Change, Editor
from roost.keymaps.vim.edits import bounds
from roost.keymaps.vim.grammar import Command
from roost.keymaps.vim.insertion import Insertion
from roost.keymaps.vim.lines import on_character

Mode = Literal["INSERT", "NORMAL", "VISUAL", "VISUAL LINE"]
_REMAP_SECONDS = 1


class Vim:
    """It starts in insert mode, where the owner types into the buffer and calls `settle`."""

    def __init__(self, buffer: Buffer, clock: Callable[[], float] = time.monotonic) -> None:
        self._buffer = buffer
        self._clock = clock
        self._editor = Editor(buffer)
        self._seen = buffer.text, buffer.cursor
        self._last_typed = ("", 0, 0.0)
        self.pending = ""
        self.start_over()

    @property
    def mode(self) -> Mode:
        if visual := self._editor.visual:
            return "VISUAL LINE" if visual.is_lines else "VISUAL"
        return "INSERT" if self._editor.insertion else "NORMAL"

    @property
    def selection(self) -> tuple[int, int] | None:
        visual = self._editor.visual
        return bounds(self._buffer.text, visual.span) if visual else None

    def press(self, character: str) -> str | None:
        """Take a key outside insert mode. The result names an action that is the prompt's to do."""
        self.pending += character
        command = grammar.parse(self.pending, is_visual=bool(self._editor.visual))
        if command or len(self.pending) > grammar.LONGEST:
            self.pending = ""
        if not command:
            return None
        if request := self._request_in(command):
            return request
        self._editor.run(command)
        self._rest()
        return None

    def escape(self) -> bool:
        """False if there was nothing to leave."""
        editor, had_effect = self._editor, self.mode != "NORMAL" or bool(self.pending)
        if editor.insertion:
            editor.end_insertion(keeps_typed=True)
        elif editor.visual:
            editor.visual = editor.column = None
        self.pending = ""
        self._rest()
        return had_effect

    def leaves_insert(self, character: str, pairs: Collection[str]) -> bool:
        """Call before typing a character. If it ends a pair such as `jj`, it has been used."""
        buffer, (first, cursor, when) = self._buffer, self._last_typed
        self._last_typed = character, buffer.cursor + 1, self._clock()
        is_next = buffer.cursor == cursor and buffer.text.endswith(first, 0, cursor)
        if not (is_next and first + character in pairs and self._clock() - when < _REMAP_SECONDS):
            return False
        buffer.splice(cursor - 1, cursor)
        self._last_typed = "", 0, 0.0
        return self.escape()

    def start_over(self) -> None:
        """Go to insert mode, for a new prompt."""
        editor = self._editor
        editor.visual, self.pending = None, ""
        editor.insertion = Insertion(self._buffer, self._buffer.steps)
        editor.last_change = Change(Command("i"))

    def interrupt(self) -> None:
        """The whole text was replaced. That is an undo step of its own, and nothing to repeat."""
        if self._editor.insertion:
            self.start_over()

    def settle(self) -> None:
        """Take in what other keys have done to the buffer."""
        buffer, editor = self._buffer, self._editor
        if self._seen != (buffer.text, buffer.cursor):
            editor.visual = editor.visual if self._seen[0] == buffer.text else None
            editor.column, self.pending = None, ""
            self._rest()

    def _rest(self) -> None:
        buffer = self._buffer
        if self.mode == "NORMAL":
            buffer.cursor = on_character(buffer.text, buffer.cursor)
        self._seen = buffer.text, buffer.cursor

    def _request_in(self, command: Command) -> str | None:
        text, at = self._buffer.text, self._buffer.cursor
        if self.mode != "NORMAL" or command != Command(command.key):
            return None
        return {
            "/": "historySearch:open",
            "?": "app:help",
            "k": "history:previous" if line_start(text, at) == 0 else None,
            "j": "history:next" if line_end(text, at) == len(text) else None,
        }.get(command.key)
