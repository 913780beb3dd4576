import json
import re
from pathlib import Path

from roost.app.client.asking import ask_for_text
from roost.app.client.commands.registry import command
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.preferences import Preferences
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.files import make_private_folder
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
    preferences = session.front_end.preferences
    names = ["auto", *PALETTES, *preferences.custom_themes()]
    if name and name not in names:
        raise RoostError(f"Choose from {', '.join(names)}.")
    chosen = name or await _pick(session)
    if chosen == _NEW:
        await _create(session)
    elif chosen and (overruled := preferences.save("theme", chosen)):
        session.note("warning", f"Saved.{overruled}")


async def _pick(session: SessionClient) -> str:
    preferences = session.front_end.preferences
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
        picked = await session.front_end.pick(picker)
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


async def _create(session: SessionClient) -> None:
    preferences = session.front_end.preferences
    name = await ask_for_text(session.front_end, "New custom theme", "Name", verb="Create it")
    if name is None:
        return
    if not (slug := re.sub(r"\W+", "-", name.lower()).strip("-")[:60]):
        raise RoostError("A theme's name needs a letter or a digit.")
    path = make_private_folder(session.launch.paths.roost / "themes") / f"{slug}.json"
    if not path.exists():
        _write_starter(path, name, preferences)
    preferences.save("theme", f"custom:{slug}")
    session.note("info", f"Edits to {session.launch.paths.shorten(path)} show as you save them.")
    await session.front_end.edit_file(path)


def _write_starter(path: Path, name: str, preferences: Preferences) -> None:
    base = "dark" if preferences.palette.is_dark else "light"
    overrides = {token: getattr(PALETTES[base], token) for token in _STARTER_TOKENS}
    path.write_text(json.dumps({"name": name, "base": base, "overrides": overrides}, indent=2))
