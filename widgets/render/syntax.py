"""Syntax highlighting in the palette's colours."""

from rich.segment import Segment

from roost.themes.palettes import Palette

# Lexers are slow on minified text, and colour would not help there.
_LONGEST_HIGHLIGHTED = 20_000


def highlight(code: str, palette: Palette, *, language: str = "", path: str = "") -> list[Segment]:
    if palette.highlights_syntax and len(code) <= _LONGEST_HIGHLIGHTED:
        from roost.widgets.render.lexing import coloured

        runs = coloured(code, palette, language, path)
        # Some lexers alter text. What is shown must be what was given.
        if runs and "".join(run.text for run in runs) == code:
            return runs
    return [Segment(code)]
