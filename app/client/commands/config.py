"""`/config`: the user's settings, without opening the file."""

import json
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import inspect

from roost.app.client.asking import ask_for_text
from roost.app.client.commands.registry import command
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.saving import save_setting
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.schema import Values
from roost.app.config.settings import SettingsFiles
from roost.app.protocol.text import did_you_mean

_SHORTHANDS = {"thinking": "alwaysThinkingEnabled", "effort": "effortLevel"}
_MOST_USED = (
    "editorMode",
    "theme",
    "model",
    "effortLevel",
    "outputStyle",
    "permissions.defaultMode",
    "autoCompactEnabled",
    "preferredNotifChannel",
)
_SCALARS = (inspect.BoolType, inspect.LiteralType, inspect.StrType, inspect.IntType)


class Setting(NamedTuple):
    key: str
    attributes: tuple[str, ...]
    options: tuple[Any, ...]
    """Empty if its value has to be typed."""
    is_text: bool

    def value_in(self, values: Values) -> Any:
        value: Any = values
        for name in self.attributes:
            value = getattr(value, name, None)
        return value

    def parse(self, text: str) -> Any:
        """Nothing at all removes the setting."""
        if not text or self.is_text:
            return text or None
        try:
            return json.loads({"on": "true", "off": "false"}.get(text.lower(), text.lower()))
        except ValueError:
            return text


def _settings(struct: Any, keys: str = "", names: tuple[str, ...] = ()) -> Iterator[Setting]:
    """Every setting that holds one plain value, so that a new one needs no entry here."""
    for field in struct.fields:
        key, attributes = keys + field.encode_name, (*names, field.name)
        kinds = getattr(field.type, "types", [field.type])
        for kind in kinds:
            if isinstance(kind, inspect.StructType):
                yield from _settings(kind, f"{key}.", attributes)
        if any(isinstance(kind, _SCALARS) for kind in kinds):
            words = tuple(word for kind in kinds for word in getattr(kind, "values", ()))
            is_switch = any(isinstance(kind, inspect.BoolType) for kind in kinds)
            flags = (False, True) if is_switch else ()
            is_text = bool(words) or any(isinstance(kind, inspect.StrType) for kind in kinds)
            yield Setting(key, attributes, words + flags, is_text and not flags)


@command("/config", "/settings")
async def config(session: SessionClient, assignments: str = "") -> None:
    """Change your settings, from a list or as key=value"""
    settings = {setting.key: setting for setting in _settings(inspect.type_info(Values))}
    if not assignments:
        await _browse(session, sorted(filter(_is_personal, settings.values()), key=_prominence))
        return
    for setting, text in [_assignment(pair, settings) for pair in _words(assignments)]:
        warning = save_setting(session.launch, setting.key, value := setting.parse(text))
        session.note("warning" if warning else "info", f"{setting.key}: {_shown(value)}.{warning}")


def _is_personal(setting: Setting) -> bool:
    return "Managed" not in setting.key


def _prominence(setting: Setting) -> tuple[int, str]:
    key = setting.key
    return _MOST_USED.index(key) if key in _MOST_USED else len(_MOST_USED), key


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise RoostError(f"{error}.") from None


def _assignment(pair: str, settings: dict[str, Setting]) -> tuple[Setting, str]:
    key, equals, text = pair.partition("=")
    if not equals:
        raise RoostError("Write key=value, or key= to remove one. /config alone lists them.")
    if (key := _SHORTHANDS.get(key, key)) not in settings:
        guess = did_you_mean(key, settings)
        raise RoostError(f"/config has no setting {key}.{guess}")
    return settings[key], text


async def _browse(session: SessionClient, settings: list[Setting]) -> None:
    launch, files = session.launch, SettingsFiles(session.launch)
    warning = ""

    async def change(item: Item) -> None:
        nonlocal warning
        setting: Setting = item.value
        now, options = setting.value_in(files.current().values), setting.options
        if set(options) == {False, True}:
            value = not now
        elif (typed := await _ask(session, setting, now)) is not None:
            value = setting.parse(typed)
        else:
            return
        warning = save_setting(launch, setting.key, value).strip()

    def tabs() -> list[Tab]:
        values = files.current().values
        items = [Item(s.key, s.key, _shown(s.value_in(values)), value=s) for s in settings]
        verbs = [Verb("select:accept", "change", change), Verb("settings:change", "", change)]
        intro = f"Changes are saved at once, in {launch.paths.shorten(launch.paths.settings)}."
        return [Tab(items, verbs=verbs, intro=intro, warning=warning)]

    await session.front_end.pick(Picker("Settings", tabs, context="Settings"))


async def _ask(session: SessionClient, setting: Setting, now: Any) -> str | None:
    """Options are picked rather than stepped through, so that none is in force by accident."""
    if not setting.options:
        typed = now if isinstance(now, (str, int)) else ""
        return await ask_for_text(session.front_end, setting.key, "Value", str(typed))
    items = [Item(str(option), _shown(option)) for option in setting.options]
    picker = Picker(setting.key, lambda: [Tab([*items, Item("", "not set")])], selected=str(now))
    item = (await session.front_end.pick(picker)).item
    return item.id if item else None


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "not set" if value in (None, [], "") else str(value)
