"""Palettes in the form that Textual wants."""

import os
from typing import Protocol, cast

from textual.dom import DOMNode
from textual.theme import BUILTIN_THEMES, Theme

from roost.app.client.preferences import Preferences
from roost.themes.palettes import COLOURS, Palette


class _HasPreferences(Protocol):
    preferences: Preferences


# A `BLANK` widget is quick because it skips Textual's filters, one of which applies NO_COLOR.
PAINTS_BLANKS_ITSELF = "NO_COLOR" not in os.environ


def preferences_of(node: DOMNode) -> Preferences:
    return cast(_HasPreferences, node.app).preferences


def palette_of(node: DOMNode) -> Palette:
    return preferences_of(node).palette


def textual_theme(name: str, palette: Palette) -> Theme:
    spelled = ((role, getattr(palette, role)) for role in COLOURS)
    colours = {role: value if value.startswith("#") else f"ansi_{value}" for role, value in spelled}
    is_ansi = any(value.startswith("ansi_") for value in colours.values())
    # Textual's own widgets need these in ANSI mode, which NO_COLOR also turns on.
    stock = BUILTIN_THEMES["ansi-dark" if palette.is_dark else "ansi-light"].variables
    return Theme(
        name,
        primary=colours["accent"],
        warning=colours["warning"],
        error=colours["error"],
        success=colours["success"],
        foreground=colours["text"],
        background=colours["background"],
        surface=colours["surface"],
        dark=palette.is_dark,
        ansi=is_ansi,
        variables={
            **{key: value for key, value in stock.items() if is_ansi or key.startswith("ansi")},
            **{f"roost-{role.replace('_', '-')}": value for role, value in colours.items()},
        },
    )
