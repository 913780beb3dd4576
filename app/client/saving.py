"""Changing one of the user's own settings."""

from typing import Any

from roost.app.config.errors import RoostError
from roost.app.config.files import editing_object
from roost.app.config.launch import Launch
from roost.app.config.modes import NOT_FROM_A_BROWSER, bears_on_unsupervised
from roost.app.config.settings import SettingsFiles, fault_in


def save_setting(launch: Launch, key: str, value: Any) -> str:
    """`key` may be dotted, and None removes it. Gives a warning if another file still decides."""
    *outer, name = key.split(".")
    if launch.in_browser and bears_on_unsupervised(name, value):
        raise RoostError(NOT_FROM_A_BROWSER)
    if value is not None and (cause := fault_in(key, value)):
        raise RoostError(f"{key} cannot be {value!r}. {cause}.")
    with editing_object(launch.paths.settings) as settings:
        group = settings
        for part in outer:
            group = group.setdefault(part, {})
        if value is None:
            group.pop(name, None)
        else:
            group[name] = value
    entries = [entry for entry in SettingsFiles(launch).current().entries if entry.key == key]
    if entries and entries[-1].value != value:
        return f" But {entries[-1].source} sets {key} to {entries[-1].value}, which applies here."
    return ""
