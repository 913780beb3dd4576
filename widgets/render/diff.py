"""Diffs: syntax colours over soft red and green, with the changed words stronger."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rich.segment import Segment

from roost.app.protocol.dialogs import Diff, Hunk
from roost.app.protocol.text import revealed
from roost.keymaps.buffer import shared_start
from roost.themes.palettes import Palette
from roost.widgets.render.rows import Row, clean, divide, indent, split_lines, style, tint, wrap

_LINES_PER_PART = 100
_TOKEN = re.compile(r"\w+|.")


class DiffPart(NamedTuple):
    path: str
    hunk: Hunk
    digits: int
    follows_gap: bool
    is_for_approval: bool

    def rows(self, width: int, palette: Palette) -> list[Row]:
        show = revealed if self.is_for_approval else clean
        signs = "".join(line[0] for line in self.hunk.lines)
        texts = [show(line[1:]) for line in self.hunk.lines]
        gap = Segment("⋮".rjust(self.digits + 1), style(palette.muted))
        rows = [Row([gap])] if self.follows_gap else []
        marked = marked_lines(self.path, signs, texts, palette)
        for (number, signed), line in zip(self.hunk.numbered(), marked, strict=True):
            rows += line_rows(line, signed[0], f"{number:>{self.digits}}", width, palette)
        return rows


def marked_lines(path: str, signs: str, texts: list[str], palette: Palette) -> list[list[Segment]]:
    from roost.widgets.render.syntax import highlight

    lines = split_lines(highlight("\n".join(texts), palette, path=path))
    for index, span in _changed_spans(signs, texts):
        strong = style(on=palette.added_word if signs[index] == "+" else palette.removed_word)
        before, middle, after = divide(lines[index], (*span, len(texts[index])))
        lines[index] = [*before, *Segment.apply_style(middle, post_style=strong), *after]
    return lines


def line_rows(
    line: list[Segment], sign: str, number: str, width: int, palette: Palette
) -> list[Row]:
    colour, wash = {
        "+": (palette.success, palette.added),
        "-": (palette.error, palette.removed),
        " ": (palette.muted, palette.background),
    }[sign]
    gutter = Segment(f" {number} {sign} ", style(colour))
    return tint(indent(wrap(line, width - gutter.cell_length, is_code=True), gutter), wash)


def diff_parts(diff: Diff, *, is_for_approval: bool = False) -> Iterator[DiffPart]:
    """In parts small enough that only those on screen need rendering."""
    last = max((max(h.old_start, h.new_start) + len(h.lines) for h in diff.hunks), default=0)
    for hunk in diff.hunks:
        old, new = hunk.old_start, hunk.new_start
        for start in range(0, len(hunk.lines), _LINES_PER_PART):
            lines = hunk.lines[start : start + _LINES_PER_PART]
            follows_gap = start == 0 and hunk is not diff.hunks[0]
            yield DiffPart(
                diff.path, Hunk(old, new, lines), len(str(last)), follows_gap, is_for_approval
            )
            old += sum(line[0] != "+" for line in lines)
            new += sum(line[0] != "-" for line in lines)


def _changed_spans(signs: str, texts: list[str]) -> Iterator[tuple[int, tuple[int, int]]]:
    """For lines that replace each other, the characters that differ."""
    for run in re.finditer(r"(-+)(\++)", signs):
        for pair in zip(range(*run.span(1)), range(*run.span(2)), strict=False):
            words = [_TOKEN.findall(texts[index]) for index in pair]
            start, end = _common_ends(*words)
            # Where the counts differ, two lines in the same place need not be related.
            least = 1 if len(run[1]) == len(run[2]) else max(map(len, words)) * 2 // 3 + 1
            if start + end >= least:
                for index, line in zip(pair, words, strict=True):
                    yield index, (len("".join(line[:start])), len("".join(line[: len(line) - end])))


def _common_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many items the two share at the start, and how many more at the end."""
    start = shared_start(old, new)
    return start, shared_start(old[start:][::-1], new[start:][::-1])
