from argparse import ArgumentParser, Namespace
from typing import Any, get_args

from roost.app.cli.flags.values import items
from roost.app.config.launch import Mode


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("permissions").add_argument
    flag(
        "--permission-mode",
        choices=(*get_args(Mode), "manual"),
        help="manual is another name for default",
    )
    rules: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "RULE"}
    flag("--allowedTools", "--allowed-tools", dest="allowed", help="run these unasked", **rules)
    flag("--disallowedTools", "--disallowed-tools", dest="denied", help="deny these", **rules)
    flag(
        "--tools", nargs="+", action="extend", metavar="NAME", help='offer only these; "" for none'
    )


def read(options: Namespace) -> dict[str, Any]:
    mode = options.permission_mode
    return {
        "permission_mode": "default" if mode == "manual" else mode,
        "allowed_tools": items(options.allowed),
        "disallowed_tools": items(options.denied),
        "tools": None if options.tools in (None, ["default"]) else items(options.tools),
    }
