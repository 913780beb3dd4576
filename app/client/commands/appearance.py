import json
import re
from pathlib import Path

from roost.app.client.asking import ask_for_text
from roost.app.client.commands.registry import command
from roost.app.client.front_end import FrontEnd
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.preferences import Preferences
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.files import make_private_folder
from roost.app.config.paths import Paths
from roost.app.protocol.dialogs import Diff, Hunk
from roost.themes.custom import theme_label
from roost.themes.palettes import PALETTES

_NEW = "new"
_NOTES = {
    "auto": "dark or light, as the terminal is",
    "daltonized": "for red-green colour blindness",
    "ansi": "the terminal's own colours",
}
_SAMPLE = Diff(
    "greet.py",
    (
        Hunk(
            1,
            1,
            (
                " def greet(name: str) -> str:",
                '-    return "Hello, " + name  # at last',
                '+    return "Welcome, " + name  # at last',
            ),
        ),
    ),
)
_STARTER_TOKENS = ("accent", "text", "muted", "border", "success", "warning", "error")


@command("/theme")
async def theme(session: SessionClient, name: str = "") -> None:
    """Pick a theme, or make your own"""
    if remark := await choose_theme(session.front_end, session.launch.paths, name):
        session.note("info", remark)


async def choose_theme(front_end: FrontEnd, paths: Paths, name: str) -> str:
    preferences = front_end.preferences
    names = ["auto", *PALETTES, *preferences.custom_themes()]
    if name and name not in names:
        raise RoostError(f"Choose from {', '.join(names)}.")
    chosen = name or await _pick(front_end)
    if chosen == _NEW:
        return await _create(front_end, paths)
    overruled = chosen and preferences.save("theme", chosen)
    return overruled and f"Saved.{overruled}"


async def _pick(front_end: FrontEnd) -> str:
    preferences = front_end.preferences
    current = preferences.theme

    def toggle_syntax() -> None:
        is_off = preferences.settings.values.syntax_highlighting_disabled
        preferences.save("syntaxHighlightingDisabled", not is_off)

    def tabs() -> list[Tab]:
        is_off = preferences.settings.values.syntax_highlighting_disabled
        label = f"turn syntax colours {'on' if is_off else 'off'}"
        verb = Verb("theme:toggleSyntaxHighlighting", label, toggle_syntax, takes_item=False)
        return [Tab(_items(preferences, current), verbs=[verb])]

    def try_on(item: Item) -> None:
        preferences.preview(None if item.id == _NEW else item.id)

    try:
        picker = Picker("Theme", tabs, context="ThemePicker", selected=current, on_move=try_on)
        picked = await front_end.pick(picker)
    finally:
        preferences.previewed_theme = None
    if not picked.item:
        preferences.refresh()
    return picked.item.id if picked.item else ""


def _items(preferences: Preferences, current: str) -> list[Item]:
    notes = {name: _NOTES.get(name.rpartition("-")[2], "") for name in ("auto", *PALETTES)}
    notes |= {name: theme_label(path) for name, path in preferences.custom_themes().items()}
    return [
        *(
            Item(name, name + (" (current)" if name == current else ""), note, preview=(_SAMPLE,))
            for name, note in notes.items()
        ),
        Item(_NEW, "New custom theme…", "opens a file in your editor", preview=(_SAMPLE,)),
    ]


async def _create(front_end: FrontEnd, paths: Paths) -> str:
    preferences = front_end.preferences
    name = await ask_for_text(front_end, "New custom theme", "Name", verb="Create it")
    if name is None:
        return ""
    if not (slug := re.sub(r"\W+", "-", name.lower()).strip("-")[:60]):
        raise RoostError("A theme's name needs a letter or a digit.")
    path = make_private_folder(paths.roost / "themes") / f"{slug}.json"
    if not path.exists():
        _write_starter(path, name, preferences)
    preferences.save("theme", f"custom:{slug}")
    await front_end.edit_file(path)
    return f"Edits to {paths.shorten(path)} show as you save them."


def _write_starter(path: Path, name: str, preferences: Preferences) -> None:
    base = "dark" if preferences.palette.is_dark else "light"
    overrides = {token: getattr(PALETTES[base], token) for token in _STARTER_TOKENS}
    path.write_text(json.dumps({"name": name, "base": base, "overrides": overrides}, indent=2))
