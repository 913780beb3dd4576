"""Changing one of the user's own settings."""

from functools import reduce
from typing import Any

import msgspec

from roost.app.config.errors import RoostError
from roost.app.config.files import editing_object
from roost.app.config.launch import Launch
from roost.app.config.modes import NOT_FROM_A_BROWSER, bears_on_unsupervised
from roost.app.config.schema import Values
from roost.app.config.settings import SettingsFiles


def save_setting(launch: Launch, key: str, value: Any) -> str:
    """`key` may be dotted, and None removes it. Gives a warning if another file still decides."""
    *outer, name = key.split(".")
    if launch.in_browser and bears_on_unsupervised(name, value):
        raise RoostError(NOT_FROM_A_BROWSER)
    if value is not None:
        try:
            msgspec.convert(reduce(lambda v, k: {k: v}, [name, *reversed(outer)], value), Values)
        except msgspec.ValidationError as error:
            cause = str(error).partition(" - at ")[0].replace("`", "")
            raise RoostError(f"{key} cannot be {value!r}. {cause}.") from None
    with editing_object(launch.paths.settings) as settings:
        group = reduce(lambda inner, part: inner.setdefault(part, {}), outer, settings)
        if value is None:
            group.pop(name, None)
        else:
            group[name] = value
    entries = [entry for entry in SettingsFiles(launch).current().entries if entry.key == key]
    if entries and entries[-1].value != value:
        return f" But {entries[-1].source} sets {key} to {entries[-1].value}, which applies here."
    return ""
