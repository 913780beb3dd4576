"""Markdown that the user is asked to approve."""

import re

from msgspec import Struct

from roost.app.client.omissions import omits_something
from roost.app.client.pieces import Piece
from roost.themes.palettes import Palette
from roost.widgets.render.lexing import is_language
from roost.widgets.render.parts import Listing, Markdown
from roost.widgets.render.rows import BLANK, Row

_UNWRAPPED = 10_000
_FENCE = re.compile(r"(?:```|~~~) ?(\S+)$", re.MULTILINE)


class WholeMarkdown(Struct, frozen=True):
    """As its source, if rendering would leave something out."""

    piece: Piece

    def rows(self, width: int, palette: Palette) -> list[Row]:
        rendered, source = Markdown(self.piece), self.piece.source
        unwrapped = rendered.rows(_UNWRAPPED, palette)
        shown = "\n".join("".join(each.text for each in row.segments) for row in unwrapped)
        # A language is shown by its colours.
        meant = _FENCE.sub(lambda fence: "" if is_language(fence[1].lower()) else fence[0], source)
        if not omits_something(meant, shown):
            return rendered.rows(width, palette)
        rows = Listing(source.strip("\n"), "markdown").rows(width, palette)
        return rows if self.piece.is_joined else [BLANK, *rows]
