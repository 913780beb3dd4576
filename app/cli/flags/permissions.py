import os
from argparse import ArgumentParser, Namespace
from typing import Any, get_args

from roost.app.cli.flags.values import items
from roost.app.config.errors import RoostError
from roost.app.config.launch import Mode


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("permissions").add_argument
    flag(
        "--permission-mode",
        choices=(*get_args(Mode), "manual"),
        metavar="MODE",
        help=f"{', '.join(get_args(Mode))}; manual is another name for default",
    )
    flag("--dangerously-skip-permissions", action="store_true", help="start in bypass mode")
    flag(
        "--allow-dangerously-skip-permissions",
        action="store_true",
        help="let shift+tab reach bypass mode",
    )
    several: dict[str, Any] = {"nargs": "+", "action": "extend"}
    rules: dict[str, Any] = several | {"metavar": "RULE"}
    flag("--allowedTools", "--allowed-tools", dest="allowed", help="run these unasked", **rules)
    flag("--disallowedTools", "--disallowed-tools", dest="denied", help="deny these", **rules)
    flag("--tools", metavar="NAME", help='offer only these; "" for none', **several)
    flag("--add-dir", metavar="DIR", help="treat these folders as part of the project", **several)
    flag(
        "--restricted",
        action="store_true",
        help="no commands or fetches, no files outside the project, no settings but --settings",
    )


def read(options: Namespace) -> dict[str, Any]:
    mode = "default" if options.permission_mode == "manual" else options.permission_mode
    skips = options.dangerously_skip_permissions
    allows_bypass = skips or options.allow_dangerously_skip_permissions
    if options.restricted and (allows_bypass or mode == "bypassPermissions"):
        raise RoostError("--restricted does not allow bypass mode.")
    return {
        "permission_mode": "bypassPermissions" if skips else mode,
        "allows_bypass": allows_bypass,
        "allowed_tools": items(options.allowed),
        "disallowed_tools": items(options.denied),
        "tools": None if options.tools in (None, ["default"]) else items(options.tools),
        "add_dirs": tuple(map(_folder, options.add_dir or ())),
        "restricted": options.restricted,
    }


def _folder(name: str) -> str:
    if not os.path.isdir(path := os.path.expanduser(name)):
        raise RoostError(f"--add-dir: {name} is not a folder. Put the prompt before this flag.")
    return os.path.realpath(path)
