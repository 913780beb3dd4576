"""The rows for one spot of a diff. Only the lines near those on screen are ever highlighted."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from rich.segment import Segment

from roost.app.client.changes.outline import Outline, Spot, number_of
from roost.app.client.changes.words import KINDS, tally
from roost.app.protocol.topics.landing import FileDiff
from roost.app.protocol.topics.review import Comment
from roost.themes.palettes import Palette
from roost.widgets.render.diff import line_rows, marked_lines
from roost.widgets.render.parts import Line, Span, Text
from roost.widgets.render.rows import BLANK, Row, clean, indent, style, tint

_LINES_AT_ONCE = 80
_LONGEST_LINE = 1000


def file_spans(file: FileDiff, look: str) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    letter, colour = KINDS[file.kind]
    name = file.name.replace("\n", "␊")
    note = ((f" {file.note}", "muted"),) if file.note else ()
    return ((f"{letter} ", colour), (name, look)), (*note, *tally([file]))


def filled(row: Row, width: int, palette: Palette) -> list[Segment]:
    return Segment.adjust_line_length(row.segments, width, style(on=row.fill or palette.background))


class Painter:
    def __init__(
        self, outline: Outline, comments: Sequence[Comment], width: int, palette: Palette
    ) -> None:
        self._outline, self._width, self._palette = outline, width, palette
        self._comments = comments
        self._commented = {comment.path for comment in comments}
        self._marked = lru_cache(maxsize=16)(self._mark)
        self.rows = lru_cache(maxsize=400)(self._rows)

    def _rows(self, place: int) -> tuple[list[Row], list[Row], list[Row]]:
        """What leads up to the spot, the spot itself, and any comment on it."""
        outline, palette = self._outline, self._palette
        spot = outline.spots[place]
        file = outline.files[spot.file]
        comments = self._comment_rows(place) if file.path in self._commented else []
        if spot.hunk < 0:
            start, end = file_spans(file, "text bold")
            heading = Line(start, end).rows(self._width - 1, palette)
            return [BLANK] if place else [], tint(heading, palette.surface), comments
        follows_gap = spot.hunk and outline.spots[place - 1].hunk != spot.hunk
        gap = Row([Segment("⋮".rjust(outline.digits + 1), style(palette.muted))])
        is_split = outline.is_split and file.kind not in ("added", "deleted")
        own = self._both_sides(spot) if is_split else self._side(spot, spot.line, self._width)
        return [gap] if follows_gap else [], own, comments

    def _both_sides(self, spot: Spot) -> list[Row]:
        half, palette = (self._width - 1) // 2, self._palette
        left = self._side(spot, spot.old, half, is_old=True)
        right = self._side(spot, spot.new, self._width - half - 1)
        rule = Segment("│", style(palette.border))
        return [
            Row([*filled(old, half, palette), rule, *new.segments], fill=new.fill)
            for old, new in zip_longest(left, right, fillvalue=BLANK)
        ]

    def _side(self, spot: Spot, index: int | None, width: int, is_old: bool = False) -> list[Row]:
        if index is None:
            return []
        chunk, offset = divmod(index, _LINES_AT_ONCE)
        sign, old, new, line = self._marked(spot.file, spot.hunk, chunk)[offset]
        number = old if is_old or sign == "-" else new
        return line_rows(line, sign, f"{number:>{self._outline.digits}}", width, self._palette)

    def _mark(self, file: int, place: int, chunk: int) -> list[tuple[str, int, int, list[Segment]]]:
        diff, start = self._outline.files[file], chunk * _LINES_AT_ONCE
        hunk = diff.hunks[place]
        lines = hunk.lines[start : start + _LINES_AT_ONCE]
        signs = "".join(line[0] for line in lines)
        before = "".join(line[0] for line in hunk.lines[:start])
        old, new = (
            hunk.old_start + start - before.count("+"),
            hunk.new_start + start - before.count("-"),
        )
        texts = [clean(_shortened(line[1:].removesuffix("\r"))) for line in lines]
        marked = []
        for sign, line in zip(
            signs, marked_lines(diff.path, signs, texts, self._palette), strict=True
        ):
            marked.append((sign, old, new, line))
            old, new = old + (sign != "+"), new + (sign != "-")
        return marked

    def _comment_rows(self, place: int) -> list[Row]:
        outline = self._outline
        spot, margin = outline.spots[place], Segment(" " * (outline.digits + 2))
        here = (c for c in self._comments if _belongs(c, outline, spot))
        parts = (Text((c.text, "text"), ("✎ ", "accent"), is_tinted=True) for c in here)
        width = self._width - margin.cell_length
        return [row for part in parts for row in indent(part.rows(width, self._palette), margin)]


def _belongs(comment: Comment, outline: Outline, spot: Spot) -> bool:
    """One whose line has since moved or changed stands under its file's heading."""
    file = outline.files[spot.file]
    if comment.path != file.path:
        return False
    if spot.hunk < 0:
        places = ((hunk, n) for hunk in file.hunks for n in range(len(hunk.lines)))
    else:
        places = ((file.hunks[spot.hunk], n) for n in (spot.old, spot.new) if n is not None)
    is_there = any(
        hunk.lines[n] == comment.line and number_of(hunk, n) == comment.number for hunk, n in places
    )
    return is_there != (spot.hunk < 0)


def _shortened(text: str) -> str:
    rest = len(text) - _LONGEST_LINE
    return f"{text[:_LONGEST_LINE]}… {rest:,} more characters" if rest > 0 else text
