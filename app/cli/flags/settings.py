from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any, get_args

from roost.app.cli.flags.values import items
from roost.app.config.errors import RoostError
from roost.app.config.files import parse_object, read_object
from roost.app.config.launch import Scope


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("settings").add_argument
    flag("--settings", metavar="JSON", help="overriding settings, inline or a file")
    flag("--setting-sources", metavar="SCOPES", help="which of user,project,local to load")


def read(options: Namespace) -> dict[str, Any]:
    given = options.setting_sources
    sources = get_args(Scope) if given is None else items([given])
    if unknown := set(sources) - set(get_args(Scope)):
        raise RoostError(f"--setting-sources takes user, project and local, not {unknown.pop()!r}.")
    return {
        "settings": _settings(options.settings) if options.settings else None,
        "settings_folder": _folder_of(options.settings),
        "setting_sources": sources,
    }


def _folder_of(value: str | None) -> str | None:
    is_file = value and not value.lstrip().startswith("{")
    return str(Path(value).resolve().parent) if value and is_file else None


def _settings(value: str) -> dict[str, Any]:
    if value.lstrip().startswith("{"):
        return parse_object(value.encode(), "--settings")
    if not Path(value).exists():
        raise RoostError(f"--settings: there is no file {value}")
    return read_object(Path(value))
