"""Every colour on the screen. Each field is also a variable in the stylesheet.

A colour is `#rrggbb`, or the name of one of the terminal's own: `red`, `bright_red`, `default`.
"""

from msgspec import Struct
from msgspec.structs import replace


# Compared by identity, because a palette is part of every key in the drawing caches.
class Palette(Struct, frozen=True, eq=False):
    is_dark: bool
    background: str
    surface: str
    border: str
    text: str
    muted: str
    accent: str
    success: str
    warning: str
    error: str
    selection: str
    added: str
    added_word: str
    removed: str
    removed_word: str
    keyword: str
    string: str
    number: str
    function: str
    prompt_border: str
    shell: str
    """The prompt, while it holds a `!` command."""
    permission: str
    plan: str
    accept_edits: str
    merged: str
    # The colours that a session or an agent can be given by name.
    red: str
    orange: str
    yellow: str
    green: str
    cyan: str
    blue: str
    purple: str
    pink: str
    highlights_syntax: bool = True


COLOURS = tuple(name for name, kind in Palette.__annotations__.items() if kind is str)
# Each role has the hue named here, unless a palette says otherwise.
_HUE_OF = {
    "success": "green",
    "warning": "yellow",
    "error": "red",
    "keyword": "purple",
    "number": "orange",
    "function": "blue",
    "prompt_border": "border",
    "shell": "pink",
    "permission": "yellow",
    "plan": "blue",
    "accept_edits": "accent",
    "merged": "purple",
}


def _palette(*, is_dark: bool, **colours: str) -> Palette:
    roles = {role: colours[hue] for role, hue in _HUE_OF.items()}
    return Palette(is_dark, highlights_syntax=True, **(roles | colours))


_DARK = _palette(
    is_dark=True,
    background="#16181c",
    surface="#22252b",
    border="#3b4049",
    text="#d9dde3",
    muted="#8d95a1",
    accent="#62c2b4",
    selection="#33506b",
    added="#19301f",
    added_word="#265c35",
    removed="#3a1d20",
    removed_word="#722f35",
    string="#a5cf8a",
    red="#f0837d",
    orange="#e8a877",
    yellow="#e3b565",
    green="#86c77c",
    cyan="#6ccadf",
    blue="#7fb8f0",
    purple="#c69bf0",
    pink="#ee93c3",
)
_LIGHT = _palette(
    is_dark=False,
    background="#fbfbfb",
    surface="#eeeeee",
    border="#c8cacd",
    text="#23272e",
    muted="#626a76",
    accent="#0b7468",
    selection="#bcd7f2",
    added="#dff5e2",
    added_word="#aae4b4",
    removed="#fde5e4",
    removed_word="#f7b9b6",
    string="#2f6d1c",
    red="#bb2c28",
    orange="#a04a08",
    yellow="#8f5c00",
    green="#26762c",
    cyan="#0a6f87",
    blue="#1659b0",
    purple="#7b35b8",
    pink="#b02a75",
)


def _ansi(*, is_dark: bool) -> Palette:
    """The terminal's sixteen colours. None is soft enough to lie behind a line of a diff."""
    bright = "bright_" if is_dark else ""
    hues = {hue: bright + hue for hue in ("red", "yellow", "green", "cyan", "blue")}
    plain = ("background", "surface", "text", "added", "added_word", "removed", "removed_word")
    return _palette(
        is_dark=is_dark,
        **hues,
        **dict.fromkeys(plain, "default"),
        border="bright_black",
        muted="white" if is_dark else "bright_black",
        accent="cyan",
        selection="blue" if is_dark else "bright_cyan",
        string="green",
        orange="yellow",
        purple=f"{bright}magenta",
        pink="magenta",
    )


PALETTES = {
    "dark": _DARK,
    "light": _LIGHT,
    # Blue against orange, wherever green against red would carry the meaning.
    "dark-daltonized": replace(
        _DARK,
        success="#6cb6ff",
        error="#ff9a4d",
        warning="#eee27a",
        added="#142c47",
        added_word="#1f4f85",
        removed="#3d2610",
        removed_word="#744213",
        string="#9fd3f5",
    ),
    "light-daltonized": replace(
        _LIGHT,
        success="#0a5cc2",
        error="#ab4400",
        warning="#6f6200",
        added="#dcecfd",
        added_word="#aed2fa",
        removed="#feead5",
        removed_word="#fbc88f",
        string="#0a4a78",
    ),
    "dark-ansi": _ansi(is_dark=True),
    "light-ansi": _ansi(is_dark=False),
}
