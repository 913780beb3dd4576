"""Carrying out a whole command, in normal or visual mode."""

import math
from functools import partial
from typing import NamedTuple

from roost.keymaps.buffer import Buffer, before
from roost.keymaps.vim import edits
from roost.keymaps.vim.grammar import Command
from roost.keymaps.vim.insertion import Insertion, Typed, go_to_insert
from roost.keymaps.vim.lines import Span, column_of, on_character
from roost.keymaps.vim.motions import MOTIONS, Move, Origin, find
from roost.keymaps.vim.objects import text_object
from roost.keymaps.vim.registers import Registers
from roost.keymaps.vim.visual import Extent, Visual

_ON_SELECTION = {"x": "d", "s": "c", "~": "g~", "u": "gu", "U": "gU"}
_ON_SELECTED_LINES = {"X": "d", "D": "d", "Y": "y", "C": "c", "S": "c", "R": "c"}
_OPERATORS = {*"dcy<>", *edits.CASES}


class Change(NamedTuple):
    """What `.` does again."""

    command: Command
    extent: Extent | None = None
    typed: Typed = Typed()


class Editor:
    """The state that outlasts a command. Insert mode is an `insertion`, and visual a `visual`."""

    def __init__(self, buffer: Buffer) -> None:
        self.buffer = buffer
        self.insertion: Insertion | None = None
        self.visual: Visual | None = None
        self.last_change: Change | None = None
        self.column: float | None = None
        """The one that `j` and `k` aim for, if not the cursor's."""
        self._registers = Registers()
        self._last_find: Command | None = None

    def run(self, command: Command) -> None:
        key = command.key
        if command.operator:
            self._operate_on_target(command)
        elif key in MOTIONS or key in (";", ","):
            self._move(command)
        elif key in ("v", "V"):
            self._toggle_visual(is_lines=key == "V")
        elif self.visual:
            self._run_on_selection(command, self.visual)
        elif key == ".":
            self._repeat(command)
        elif key == "u":
            self.column = None
            for _ in range(command.times):
                self.buffer.undo()
        elif self._edit(command):
            self.last_change, self.column = Change(command), None

    def _origin(self) -> Origin:
        text, at = self.buffer.text, self.buffer.cursor
        column = column_of(text, at) if self.column is None else self.column
        return Origin(text, at, column, self.visual is not None)

    def _motion(self, command: Command) -> Move | None:
        if command.key not in (";", ","):
            self._last_find = command if command.key in tuple("fFtT") else self._last_find
            return MOTIONS[command.key](self._origin(), command) if command.key in MOTIONS else None
        if not (last := self._last_find):
            return None
        key = last.key if command.key == ";" else last.key.swapcase()
        again = command._replace(key=key, character=last.character)
        return find(self._origin(), again, is_repeat=True)

    def _move(self, command: Command) -> None:
        buffer, column = self.buffer, self._origin().column
        if move := self._motion(command):
            to = move.to if self.visual else on_character(buffer.text, move.to)
            if to != buffer.cursor or command.key not in "hl ":
                self.column = {"j": column, "k": column, "$": math.inf}.get(command.key)
            buffer.cursor = to

    def _operate_on_target(self, command: Command) -> None:
        text, at = self.buffer.text, self.buffer.cursor
        if command.key in ("i", "a"):
            span = text_object(text, at, command)
        else:
            span = move.span_from(text, at) if (move := self._motion(command)) else None
        if span:
            self.buffer.cursor = span.start
            is_delete = command.operator == "d"
            self._operate(command, edits.widened_to_lines(text, span) if is_delete else span)
            if command.operator != "y":
                self.last_change = Change(command)

    def _operate(self, command: Command, span: Span, steps: int = 1) -> None:
        buffer, operator, since = self.buffer, command.operator, self.buffer.steps
        self.column = None
        if operator in "dcy":
            self._store(command.register, span, is_yank=operator == "y")
        if operator == "d":
            edits.delete(buffer, span)
        elif operator == "c":
            buffer.replace(*edits.bounds(buffer.text, span))
            self.insertion = Insertion(buffer, since)
        elif operator in "<>":
            edits.shift(buffer, span, steps if operator == ">" else -steps)
        elif operator in edits.CASES:
            edits.rewrite(buffer, span, edits.CASES[operator])

    def _store(self, register: str, span: Span, *, is_yank: bool = False) -> None:
        if (clip := edits.clip_of(self.buffer.text, span)).text or clip.is_lines or is_yank:
            self._registers.write(register, clip, is_yank=is_yank)

    def _edit(self, command: Command) -> bool:
        """The commands that need no motion. False if this is none, or it cannot be done."""
        buffer, key, since = self.buffer, command.key, self.buffer.steps
        if key in tuple("iaIAoO"):
            go_to_insert(buffer, key)
            self.insertion = Insertion(buffer, since, command.times, "\n" if key in "oO" else "")
        elif key in ("p", "P"):
            if clip := self._registers.read(command.register):
                edits.put(buffer, clip, command.times, is_after=key == "p")
        elif key == "J":
            edits.join(buffer, max(command.times, 2))
            return buffer.steps > since
        elif key in ("r", "~") and (move := self._motion(command._replace(key="l"))):
            old = buffer.text[buffer.cursor : move.to]
            new = edits.overwritten(old, command.character) if key == "r" else old.swapcase()
            if not old or (key == "r" and len(new) < command.times):
                return False
            buffer.replace(buffer.cursor, move.to, new)
            buffer.cursor = before(buffer.text, buffer.cursor) if key == "r" else buffer.cursor
        else:
            return False
        return True

    def _toggle_visual(self, *, is_lines: bool) -> None:
        if not self.visual:
            self.visual = Visual(self.buffer, self.buffer.cursor, is_lines)
        elif self.visual.is_lines == is_lines:
            self.visual = None
        else:
            self.visual.is_lines = is_lines

    def _run_on_selection(self, command: Command, visual: Visual) -> None:
        key = command.key
        if key in ("o", "O"):
            visual.swap_ends()
        elif key in ("i", "a"):
            visual.take_object(command)
        else:
            visual.is_lines |= key in _ON_SELECTED_LINES
            operator = (_ON_SELECTION | _ON_SELECTED_LINES).get(key, key)
            if operator not in (*_OPERATORS, *"rJpP"):
                return
            if operator not in "ypP":
                extent = visual.extent(is_to_line_end=self.column == math.inf)
                self.last_change = Change(command, extent)
            self._change_selection(command._replace(operator=operator), visual)
        self.column = None

    def _change_selection(self, command: Command, visual: Visual) -> None:
        buffer, span, lines, operator = self.buffer, visual.span, visual.lines, command.operator
        buffer.cursor, self.visual = visual.start, None
        if operator == "r":
            edits.rewrite(buffer, span, partial(edits.overwritten, character=command.character))
        elif operator == "J":
            edits.join(buffer, max(buffer.text.count("\n", lines.start, lines.end), 1) + 1)
        elif operator not in "pP":
            self._operate(command, lines if operator in "<>" else span, command.times)
        elif clip := self._registers.read(command.register):
            self._store("" if operator == "p" else "_", span)
            edits.put_over(buffer, span, clip, command.times)

    def _repeat(self, dot: Command) -> None:
        if not (change := self.last_change):
            return
        command = change.command
        if change.extent:
            self.visual = Visual.again(self.buffer, change.extent)
        elif dot.given_count:
            command = command._replace(given_count=dot.given_count)
        last_find = self._last_find
        self.run(command)
        self._last_find, self.last_change = last_find, change._replace(command=command)
        if self.insertion:
            self.insertion.replay(change.typed)
            self.end_insertion(keeps_typed=False)

    def end_insertion(self, *, keeps_typed: bool) -> None:
        assert self.insertion
        buffer, typed, self.insertion = self.buffer, self.insertion.finish(), None
        if keeps_typed and self.last_change:
            self.last_change = self.last_change._replace(typed=typed)
        if buffer.cursor and buffer.text[buffer.cursor - 1] != "\n":
            buffer.cursor = before(buffer.text, buffer.cursor)
        self.column = None
