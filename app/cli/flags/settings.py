from argparse import ArgumentParser, Namespace
from typing import Any, get_args

from roost.app.cli.flags.values import file_named, items, json_object
from roost.app.config.errors import RoostError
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
        "settings": json_object(options.settings, "--settings") if options.settings else None,
        "settings_file": file_named(options.settings) if options.settings else None,
        "setting_sources": sources,
    }
