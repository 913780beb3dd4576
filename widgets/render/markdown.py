"""Markdown tokens turned straight into rows, at half the cost of going through Rich's renderer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.segment import Segment
from rich.style import Style

from roost.app.client.pieces import Piece
from roost.themes.palettes import Palette
from roost.widgets.render.rows import BLANK, Row, clean, indent, style, tint, wrap
from roost.widgets.render.syntax import highlight
from roost.widgets.render.table import table_rows

PROSE_WIDTH = 100
_EMPHASIS = {"strong": "bold", "em": "italic", "s": "strike", "a": "underline"}
_AFRESH = Piece("")


class _Node(NamedTuple):
    token: Token
    children: list["_Node"]


@cache
def _parser(*without: str) -> MarkdownIt:
    # Pieces are rendered alone, so a link definition could not reach its uses; it stays as text.
    return (
        MarkdownIt("commonmark", {"html": False})
        .enable(["table", "strikethrough"])
        .disable(["reference", "html_block", "html_inline", *without])
    )


def _tree(tokens: Iterable[Token]) -> list[_Node]:
    levels: list[list[_Node]] = [[]]
    for token in tokens:
        if token.nesting < 0:
            levels.pop()
            continue
        levels[-1].append(node := _Node(token, _tree(token.children) if token.children else []))
        if token.nesting:
            levels.append(node.children)
    return levels[0]


def markdown_rows(
    piece: Piece, width: int, palette: Palette, base: Style | None = None
) -> list[Row]:
    blocks = _tree(_parser("inline", "text_join").parse(piece.source))
    return _Renderer(palette, base or Style.null()).blocks(blocks, width, piece)


def code_rows(
    code: str, language: str, width: int, palette: Palette, *, continues: bool = False
) -> list[Row]:
    rows = wrap(highlight(code, palette, language=language), width - 2, is_code=True)
    rows[0] = rows[0]._replace(continues=continues)
    signs = {False: Segment(" "), True: Segment("↪", style(palette.muted))}
    return tint([indent([row], signs[row.continues])[0] for row in rows], palette.surface)


@dataclass
class _Renderer:
    palette: Palette
    base: Style

    def blocks(
        self, nodes: list[_Node], width: int, start: Piece, *, is_tight: bool = False
    ) -> list[Row]:
        """`start` says what the first of them carries on from."""
        rows: list[Row] = []
        for node in nodes:
            if rows and not is_tight:
                rows.append(BLANK)
            rows += self._block(node, max(width, 8), start)
            start = _AFRESH
        return rows

    def _block(self, node: _Node, width: int, start: Piece) -> list[Row]:
        palette, prose, token = self.palette, min(width, PROSE_WIDTH), node.token
        match token.type:
            case "heading_open":
                colour = palette.accent if token.tag in ("h1", "h2") else None
                return wrap(self._text(node, style(colour, attributes="bold")), prose)
            case "fence" | "code_block":
                code, language = token.content.removesuffix("\n"), [*token.info.split(), ""][0]
                return code_rows(clean(code), language, width, palette, continues=start.continues)
            case "bullet_list_open" | "ordered_list_open":
                return self._list(node, width, start)
            case "blockquote_open":
                bar = Segment("▎ ", style(palette.border))
                quoted = _Renderer(palette, self.base + style(palette.muted))
                return indent(quoted.blocks(node.children, width - 2, start), bar, bar)
            case "table_open":
                return self._table(node, width)
            case "hr":
                return [Row([Segment("─" * prose, style(palette.border))])]
        first, *rest = wrap(self._text(node), prose)
        return [first._replace(continues=start.continues), *rest]

    def _table(self, node: _Node, width: int) -> list[Row]:
        head, *body = (line.children for section in node.children for line in section.children)
        cells = [[self._text(cell, style(attributes="bold")) for cell in head]]
        cells += ([*map(self._text, line)] for line in body)
        alignments = [
            str(cell.token.attrs.get("style", "")).removeprefix("text-align:") for cell in head
        ]
        return table_rows(cells, alignments, width, style(self.palette.border))

    def _list(self, node: _Node, width: int, start: Piece) -> list[Row]:
        is_ordered = node.token.type == "ordered_list_open"
        is_tight = all(
            child.token.hidden
            for item in node.children
            for child in item.children
            if child.token.type == "paragraph_open"
        )
        rows: list[Row] = []
        first, *inner = start.numbers or [int(node.token.attrs.get("start", 1))]
        start = start._replace(numbers=tuple(inner))
        for number, item in enumerate(node.children, first):
            marker = f"{number}. " if is_ordered else "• "
            if start.depth:
                marker, start = " " * len(marker), start._replace(depth=start.depth - 1)
            body = self.blocks(item.children, width - len(marker), start, is_tight=is_tight)
            if rows and not is_tight:
                rows.append(BLANK)
            sign = Segment(marker, style(self.palette.muted))
            rows += indent(body or [BLANK], sign, is_text=True)
            start = _AFRESH
        return rows

    def _text(self, node: _Node, look: Style | None = None) -> list[Segment]:
        return _phrase(node.children[0].token.content, self.base + look, self.palette)


# While a list or a table grows, only its newest words are parsed.
@lru_cache(maxsize=1024)
def _phrase(source: str, look: Style, palette: Palette) -> list[Segment]:
    return list(_inline(_tree(_parser().parseInline(source)), look, palette))


def _inline(nodes: list[_Node], current: Style, palette: Palette) -> Iterator[Segment]:
    for token, children in nodes:
        if token.type in ("softbreak", "hardbreak"):
            yield Segment("\n")
        elif token.type == "code_inline":
            yield Segment(clean(token.content), current + style(palette.accent))
        elif token.type == "text":
            yield Segment(clean(token.content), current)
        else:
            look = current + style(attributes=_EMPHASIS.get(token.tag, ""))
            yield from (inner := list(_inline(children, look, palette)))
            # A link's target is always shown, so its text cannot mislead.
            target = str(token.attrs.get("href") or token.attrs.get("src") or "")
            if target and target != "".join(segment.text for segment in inner):
                yield Segment(f" ({clean(target)})", style(palette.muted))
