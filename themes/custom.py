"""Themes from files: a built-in palette with some colours replaced."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from rich.color import Color, ColorParseError

from roost.app.config.files import BrokenFile, read_object
from roost.app.config.located import Members
from roost.themes.palettes import COLOURS, PALETTES, Palette

_HUES = ("red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink")
_ANSI = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
TOKENS = {
    **{colour: colour for colour in COLOURS},
    **{f"{hue}_FOR_SUBAGENTS_ONLY": hue for hue in _HUES},
    "claude": "accent",
    "inactive": "muted",
    "subtle": "border",
    "promptBorder": "prompt_border",
    "planMode": "plan",
    "autoAccept": "accept_edits",
    "bashBorder": "shell",
    "diffAdded": "added",
    "diffAddedWord": "added_word",
    "diffRemoved": "removed",
    "diffRemovedWord": "removed_word",
    "userMessageBackground": "surface",
    "selectionBg": "selection",
}
"""Roost's own names and Claude Code's, each with the palette's field that it sets."""
# Claude Code's names for things that Roost does not draw, which are no mistake in a shared file.
_UNDRAWN = re.compile(
    r"inverseText|suggestion|remember|ide|fastMode|diff\w+Dimmed|userMessageBackgroundHover"
    r"|\w+BackgroundColor|rate_limit_\w+|briefLabel\w+|\w+Shimmer|rainbow_\w+"
)


def custom_palette(file: Members, warn: Callable[[int, str], None]) -> Palette:
    palette = PALETTES["dark"]
    if base := file.find("base"):
        if str(base.value) not in PALETTES:
            warn(base.line, f"the base must be one of {', '.join(PALETTES)}")
        palette = PALETTES.get(str(base.value), palette)
    if not (overrides := file.find("overrides")):
        return palette
    if not isinstance(overrides.value, Members):
        warn(overrides.line, 'expected "overrides": {"token": "colour"}')
        return palette
    colours: dict[str, Any] = {}
    for line, token, value in overrides.value:
        if token not in TOKENS:
            if not _UNDRAWN.fullmatch(token):
                warn(line, f'there is no colour token "{token}"')
        elif colour := parse_colour(str(value)):
            colours[TOKENS[token]] = colour
        else:
            warn(line, f'"{value}" is not #rgb, #rrggbb, rgb(r,g,b), ansi256(n) or ansi:name')
    return replace(palette, **colours)


def theme_label(path: Path) -> str:
    try:
        return str(read_object(path).get("name", ""))
    except BrokenFile:
        return "cannot be read"


def parse_colour(text: str) -> str | None:
    """The colour as a palette spells it."""
    text = text.replace(" ", "").lower()
    if (named := re.fullmatch(r"ansi:([a-z]+?)(bright)?", text)) and named[1] in _ANSI:
        return ("bright_" if named[2] else "") + named[1]
    if numbered := re.fullmatch(r"ansi256\((\d{1,3})\)", text):
        if (number := int(numbered[1])) < 16:
            return ("bright_" if number >= 8 else "") + _ANSI[number % 8]
        text = f"color({number})"
    elif re.fullmatch(r"#[0-9a-f]{3}", text):
        text = "#" + "".join(digit * 2 for digit in text[1:])
    elif not re.fullmatch(r"#[0-9a-f]{6}|rgb\(\d+,\d+,\d+\)", text):
        return None
    try:
        return Color.parse(text).get_truecolor().hex
    except ColorParseError:
        return None
