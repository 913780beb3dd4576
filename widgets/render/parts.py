"""The units of drawing. A part is a value, so its rows can be cached by what it says."""

from collections.abc import Hashable, Iterator
from typing import Protocol

from msgspec import Struct
from rich.segment import Segment

from roost.app.client.pieces import Piece
from roost.themes.palettes import Palette
from roost.widgets.render.rows import (
    BLANK,
    Row,
    clean,
    indent,
    style,
    tint,
    truncate,
    width_of,
    wrap,
)

_CHUNK_LINES = 100
_CHUNK_CHARACTERS = 8_000
Span = tuple[str, str]
"""Text, and the name of a palette colour followed by any attributes of `style`."""


class Part(Hashable, Protocol):
    def rows(self, width: int, palette: Palette) -> list[Row]: ...


def styled(spans: tuple[Span, ...], palette: Palette) -> list[Segment]:
    looks = ((text, *look.partition(" ")) for text, look in spans)
    return [
        Segment(clean(text), style(getattr(palette, colour), None, rest))
        for text, colour, _, rest in looks
    ]


def chunks(text: str) -> Iterator[str]:
    lines = [
        line[start : start + _CHUNK_CHARACTERS]
        for line in text.split("\n")
        for start in range(0, len(line) or 1, _CHUNK_CHARACTERS)
    ]
    chunk: list[str] = []
    size = 0
    for line in lines:
        chunk.append(line)
        if len(chunk) == _CHUNK_LINES or (size := size + len(line)) >= _CHUNK_CHARACTERS:
            yield "\n".join(chunk)
            chunk, size = [], 0
    if chunk:
        yield "\n".join(chunk)


class Gap(Struct, frozen=True):
    def rows(self, width: int, palette: Palette) -> list[Row]:
        return [BLANK]


class Text(Struct, frozen=True):
    """Wrapped text, hanging from a sign."""

    text: Span
    sign: Span = ("", "text")
    repeats_sign: bool = False
    is_tinted: bool = False

    def rows(self, width: int, palette: Palette) -> list[Row]:
        sign, text = styled((self.sign, self.text), palette)
        rows = indent(
            wrap([text], width - sign.cell_length - self.is_tinted),
            sign,
            sign if self.repeats_sign else None,
        )
        return tint(rows, palette.surface) if self.is_tinted else rows


class Line(Struct, frozen=True):
    """Exactly one row. `start` gives way to `end` when there is no room for both."""

    start: tuple[Span, ...]
    end: tuple[Span, ...] = ()

    def rows(self, width: int, palette: Palette) -> list[Row]:
        start, end = styled(self.start, palette), styled(self.end, palette)
        end = truncate(end, max(width - width_of(start), width // 3))
        return [Row(truncate(start, width - width_of(end)) + end)]


class Markdown(Struct, frozen=True):
    piece: Piece
    is_aside: bool = False

    def rows(self, width: int, palette: Palette) -> list[Row]:
        from roost.widgets.render.markdown import markdown_rows

        if self.is_aside:
            rows = markdown_rows(self.piece, width - 2, palette, style(palette.muted))
            rows = indent(rows, Segment("  "))
        else:
            rows = markdown_rows(self.piece, width, palette)
        return rows if self.piece.is_joined or not rows else [BLANK, *rows]


class Listing(Struct, frozen=True):
    code: str
    language: str

    def rows(self, width: int, palette: Palette) -> list[Row]:
        from roost.widgets.render.markdown import code_rows

        return code_rows(clean(self.code), self.language, width, palette)


class Indented(Struct, frozen=True):
    part: Part

    def rows(self, width: int, palette: Palette) -> list[Row]:
        return indent(self.part.rows(width - 2, palette), Segment("  "))
