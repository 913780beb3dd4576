"""Whether this terminal gets line mode in place of the desktop. Nothing is detected."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from roost.app.config.env import number, switch
from roost.app.config.files import LARGEST_JSON, BrokenFile, read_file
from roost.app.config.launch import Launch
from roost.app.config.schema import Values
from roost.app.config.settings import SettingsFiles

_VARIABLE = "CLAUDE_AX_SCREEN_READER"
_SETTING = re.compile(rb'"axScreenReader"\s*:\s*true')


class Manner(NamedTuple):
    source: str = ""
    """What asked for a screen reader: `flag`, `env` or `settings`. Empty if nothing did."""
    quiet_seconds: float = 0
    park_seconds: float = 0


def line_manner(launch: Launch, *, has_flag: bool) -> Manner | None:
    """None for the desktop."""
    values, env = _settings(launch)
    if has_flag or switch(env, _VARIABLE, values.ax_screen_reader):
        return Manner(
            "flag" if has_flag else "env" if switch(env, _VARIABLE) else "settings",
            min(number(env, "CLAUDE_AX_STARTUP_QUIET_MS", 3000), 600_000) / 1000,
            min(number(env, "CLAUDE_AX_PREPARK_MS", 50), 5000) / 1000,
        )
    is_wanted = switch(env, "CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN") or values.tui == "default"
    return Manner() if is_wanted else None


def _settings(launch: Launch) -> tuple[Values, Mapping[str, str]]:
    """The dialog about a broken file must itself be one that the user can hear."""
    files = SettingsFiles(launch)
    try:
        settings = files.current()
    except BrokenFile as error:
        try:
            is_asked_for = bool(_SETTING.search(read_file(error.path, LARGEST_JSON)))
        except BrokenFile:
            is_asked_for = False
        if is_asked_for or not files.is_optional(error.path):
            return Values(ax_screen_reader=is_asked_for), launch.env
        skipped = (*launch.skipped_settings, str(error.path))
        return _settings(replace(launch, skipped_settings=skipped))
    return settings.values, settings.env
