"""Every colour on the screen. Each field is also a variable in the stylesheet."""

from dataclasses import dataclass


# Compared by identity, because a palette is part of every key in the drawing caches.
@dataclass(frozen=True, eq=False)
class Palette:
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


PALETTES = {
    "dark": Palette(
        is_dark=True,
        background="#16181c",
        surface="#22252b",
        border="#3b4049",
        text="#d9dde3",
        muted="#8d95a1",
        accent="#62c2b4",
        success="#86c77c",
        warning="#e3b565",
        error="#f0837d",
        selection="#33506b",
        added="#19301f",
        added_word="#265c35",
        removed="#3a1d20",
        removed_word="#722f35",
        keyword="#c69bf0",
        string="#a5cf8a",
        number="#e8a877",
        function="#7fb8f0",
    ),
    "light": Palette(
        is_dark=False,
        background="#fbfbfb",
        surface="#eeeeee",
        border="#c8cacd",
        text="#23272e",
        muted="#626a76",
        accent="#0b7468",
        success="#26762c",
        warning="#8f5c00",
        error="#bb2c28",
        selection="#bcd7f2",
        added="#dff5e2",
        added_word="#aae4b4",
        removed="#fde5e4",
        removed_word="#f7b9b6",
        keyword="#7b35b8",
        string="#2f6d1c",
        number="#a04a08",
        function="#1659b0",
    ),
}


def palette_name(theme: str) -> str:
    """The nearest palette to a `theme` setting, which may name a variant that Roost lacks."""
    return "light" if theme.startswith("light") else "dark"
