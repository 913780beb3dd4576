"""The line being typed, and the fewest bytes that turn one state of it into the next.

A screen reader speaks whatever is written, so text that has not changed is never written again.
"""

from typing import NamedTuple

from rich.cells import cell_len, chop_cells

from roost.keymaps.buffer import shared_start


class Line(NamedTuple):
    prompt: str = ""
    before: str = ""
    """The text up to the caret."""
    after: str = ""
    is_dictated: bool = False
    """A microphone is open for it, and would hear whatever is read out."""

    @property
    def is_begun(self) -> bool:
        return bool(self.before or self.after or self.is_dictated)


class Drawn(NamedTuple):
    text: str = ""
    """With a newline wherever it wraps."""
    caret: tuple[int, int] = (0, 0)
    """Row and column."""


def lay_out(line: Line, columns: int, height: int) -> Drawn:
    """The last column stays free, because terminals differ in what happens there."""
    width, most = max(columns - 1, 2), max(height - 1, 1)
    before = line.prompt + line.before
    rows = _rows(before + line.after[: width * most], width)
    row, column = _end_of("\n".join(_rows(before, width)))
    if line.after[:1] not in ("", "\n") and column == cell_len(rows[row]):
        row, column = row + 1, 0
    # The cursor cannot go back to a row that has scrolled away, so a tall draft is shown in pages.
    top = row - row % most
    return Drawn("\n".join(rows[top : top + most]), (row - top, column))


def small_change(old: Drawn, new: Drawn) -> str | None:
    """The bytes for a move, or for an edit in one place. None for anything more."""
    if old.text == new.text:
        return move(old.caret, new.caret)
    kept = shared_start(old.text, new.text)
    # Among equal letters, the change is where the caret is.
    while kept and _end_of(old.text[:kept]) > min(old.caret, new.caret):
        kept -= 1
    was, now = old.text[kept:], new.text[kept:]
    if now.endswith(was):
        added = now[: len(now) - len(was)]
        if was and "\n" in added:
            return None
        change = (f"\x1b[{cell_len(added)}@" if was and cell_len(added) else "") + added
    elif was.endswith(now):
        removed, added = was[: len(was) - len(now)], ""
        if not cell_len(removed) or (now and "\n" in removed):
            return None
        change = f"\x1b[{cell_len(removed)}P" if now else _erase(removed)
    else:
        return None
    start = old.text[:kept]
    return move(old.caret, _end_of(start)) + change + move(_end_of(start + added), new.caret)


def written(drawn: Drawn) -> str:
    return drawn.text + move(_end_of(drawn.text), drawn.caret)


def erased(drawn: Drawn) -> str:
    return "\r" + move((drawn.caret[0], 0), (0, 0)) + _erase(drawn.text) if drawn.text else ""


def finished(drawn: Drawn) -> str:
    return move(drawn.caret, _end_of(drawn.text)) + "\n"


def move(start: tuple[int, int], end: tuple[int, int]) -> str:
    down, right = end[0] - start[0], end[1] - start[1]
    vertical = f"\x1b[{abs(down)}{'B' if down > 0 else 'A'}" if down else ""
    sideways = "\b" if right == -1 else f"\x1b[{abs(right)}{'C' if right > 0 else 'D'}"
    return vertical + (sideways if right else "")


def _erase(text: str) -> str:
    return "\x1b[J" if "\n" in text else "\x1b[K"


def _rows(text: str, width: int) -> list[str]:
    return [row for line in text.split("\n") for row in chop_cells(line, width) or [""]]


def _end_of(text: str) -> tuple[int, int]:
    return text.count("\n"), cell_len(text.rpartition("\n")[2])
