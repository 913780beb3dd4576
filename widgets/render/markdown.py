"""Markdown tokens turned straight into rows, at half the cost of going through Rich's renderer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from rich.segment import Segment
from rich.style import Style

from roost.themes.palettes import Palette
from roost.widgets.render.rows import BLANK, Row, clean, indent, style, tint, wrap
from roost.widgets.render.syntax import highlight
from roost.widgets.render.table import table_rows

PROSE_WIDTH = 100
_EMPHASIS = {"strong": "bold", "em": "italic", "s": "strike", "link": "underline"}


@cache
def _parser() -> MarkdownIt:
    # Pieces are rendered alone, so a link definition could not reach its uses; it stays as text.
    return (
        MarkdownIt("commonmark", {"html": False})
        .enable(["table", "strikethrough"])
        .disable("reference")
    )


def markdown_rows(
    source: str, width: int, palette: Palette, base: Style | None = None
) -> list[Row]:
    return _Renderer(palette, base or Style.null()).blocks(Node(_parser().parse(source)), width)


def code_rows(code: str, language: str, width: int, palette: Palette) -> list[Row]:
    rows = wrap(highlight(code, palette, language=language), width - 2, at_words=False)
    signs = {False: Segment(" "), True: Segment("↪", style(palette.muted))}
    return tint([indent([row], signs[row.continues])[0] for row in rows], palette.surface)


@dataclass
class _Renderer:
    palette: Palette
    base: Style

    def blocks(self, parent: Node, width: int, *, is_tight: bool = False) -> list[Row]:
        rows: list[Row] = []
        for node in parent.children:
            rows += [BLANK] * (bool(rows) and not is_tight) + self._block(node, max(width, 8))
        return rows

    def _block(self, node: Node, width: int) -> list[Row]:
        palette, prose = self.palette, min(width, PROSE_WIDTH)
        match node.type:
            case "heading":
                colour = palette.accent if node.tag in ("h1", "h2") else None
                return wrap(self._inline(node, self.base + style(colour, attributes="bold")), prose)
            case "fence" | "code_block":
                language = next(iter(node.info.split()), "")
                return code_rows(clean(node.content.removesuffix("\n")), language, width, palette)
            case "bullet_list" | "ordered_list":
                return self._list(node, width)
            case "blockquote":
                bar = Segment("▎ ", style(palette.border))
                quoted = _Renderer(palette, self.base + style(palette.muted))
                return indent(quoted.blocks(node, width - 2), bar, bar)
            case "table":
                lines = [line for section in node.children for line in section.children]
                cells = [
                    [
                        list(
                            self._inline(
                                cell, self.base + style(attributes="bold" * (cell.type == "th"))
                            )
                        )
                        for cell in line.children
                    ]
                    for line in lines
                ]
                alignments = [
                    str(cell.attrs.get("style", "")).removeprefix("text-align:")
                    for cell in lines[0].children
                ]
                return table_rows(cells, alignments, width, style(palette.border))
            case "hr":
                return [Row([Segment("─" * prose, style(palette.border))])]
        return wrap(self._inline(node, self.base), prose)

    def _list(self, node: Node, width: int) -> list[Row]:
        start = int(node.attrs.get("start", 1))
        is_ordered = node.type == "ordered_list"
        markers = [
            f"{start + index}. " if is_ordered else "• " for index in range(len(node.children))
        ]
        is_tight = all(
            child.hidden
            for item in node.children
            for child in item.children
            if child.type == "paragraph"
        )
        rows: list[Row] = []
        for marker, item in zip(markers, node.children, strict=True):
            body = self.blocks(item, width - len(marker), is_tight=is_tight) or [BLANK]
            rows += [BLANK] * (bool(rows) and not is_tight)
            rows += indent(body, Segment(marker, style(self.palette.muted)), is_text=True)
        return rows

    def _inline(self, parent: Node, current: Style) -> Iterator[Segment]:
        for node in parent.children:
            if node.type in ("softbreak", "hardbreak"):
                yield Segment("\n")
            elif node.type == "code_inline":
                yield Segment(clean(node.content), current + style(self.palette.accent))
            elif node.type == "text":
                yield Segment(clean(node.content), current)
            else:
                inner = list(
                    self._inline(node, current + style(attributes=_EMPHASIS.get(node.type, "")))
                )
                yield from inner
                # A link's target is always shown, so its text cannot mislead.
                target = str(node.attrs.get("href") or node.attrs.get("src") or "")
                if target and target != "".join(segment.text for segment in inner):
                    yield Segment(f" ({clean(target)})", style(self.palette.muted))
