"""Palettes in the form that Textual wants."""

from textual.dom import DOMNode
from textual.theme import Theme

from roost.themes.palettes import PALETTES, Palette


def palette_of(node: DOMNode) -> Palette:
    return PALETTES[node.app.theme]


def textual_theme(name: str, palette: Palette) -> Theme:
    colours = {
        f"roost-{key.replace('_', '-')}": v
        for key, v in vars(palette).items()
        if isinstance(v, str)
    }
    return Theme(
        name,
        primary=palette.accent,
        warning=palette.warning,
        error=palette.error,
        success=palette.success,
        foreground=palette.text,
        background=palette.background,
        surface=palette.surface,
        dark=palette.is_dark,
        variables=colours,
    )
