"""The flags that start a session."""

import os
import re
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any, get_args

import roost
from roost.app.cli.main import SUBCOMMANDS
from roost.app.cli.parser import Parser
from roost.app.config.errors import RoostError
from roost.app.config.files import parse_object, read_object
from roost.app.config.launch import Effort, Flags, Mode, Scope
from roost.app.protocol.requests import Target


def parse_arguments(arguments: list[str]) -> Namespace:
    commands = "\n".join(f"  {name:<8}{purpose}" for name, purpose in SUBCOMMANDS.items())
    parser = Parser(
        "roost",
        usage="roost [options] [prompt]\n       roost <command> ...",
        description="A terminal desktop for coding agents.",
        epilog=f"commands:\n{commands}",
    )
    parser.add_argument("prompt", nargs="?", help="the first prompt")
    parser.add_argument("-v", "--version", action="version", version=f"{roost.__version__} (Roost)")

    which = parser.add_argument_group("which session").add_mutually_exclusive_group().add_argument
    which("-c", "--continue", dest="latest", action="store_true", help="this folder's latest")
    which(
        "-r",
        "--resume",
        nargs="?",
        const="",
        metavar="ID",
        help="by id or log path; bare, from a list",
    )
    which("--session-id", metavar="UUID", help="a new one with this id")

    model = parser.add_argument_group("model").add_argument
    model("--model", help="opus (default), sonnet, haiku, fable or an id")
    model("--effort", choices=get_args(Effort), help="how hard the model thinks")
    model("--fallback-model", metavar="MODELS", help="tried in order when the model is overloaded")
    model("--betas", nargs="+", action="extend", metavar="NAME", help="extra API betas")
    model("--system-prompt", metavar="TEXT", help="replace Roost's system prompt")

    rights = parser.add_argument_group("permissions and settings").add_argument
    rights(
        "--permission-mode",
        choices=(*get_args(Mode), "manual"),
        help="manual is another name for default",
    )
    rules: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "RULE"}
    rights("--allowedTools", "--allowed-tools", dest="allowed", help="run these unasked", **rules)
    rights("--disallowedTools", "--disallowed-tools", dest="denied", help="deny these", **rules)
    rights(
        "--tools", nargs="+", action="extend", metavar="NAME", help='offer only these; "" for none'
    )
    rights("--settings", metavar="JSON", help="overriding settings, inline or a file")
    rights("--setting-sources", metavar="SCOPES", help="which of user,project,local to load")

    printing = parser.add_argument_group("print mode").add_argument
    printing("-p", "--print", action="store_true", help="run one turn, print the answer and exit")
    printing("--output-format", choices=("text", "json"), help="text is the default")
    printing("--max-turns", type=_positive, metavar="N", help="fail after this many model replies")

    options = parser.parse_args(
        [os.fsencode(argument).decode(errors="replace") for argument in arguments]
    )
    if not options.print and (options.output_format or options.max_turns):
        parser.error("--output-format and --max-turns need -p.")
    if options.print and options.resume == "":
        parser.error("With -p, --resume needs a session id.")
    return options


def flags_of(options: Namespace) -> Flags:
    tools = None if options.tools in (None, ["default"]) else _items(options.tools)
    sources: Any = (
        _items([options.setting_sources])
        if options.setting_sources is not None
        else get_args(Scope)
    )
    if unknown := set(sources) - set(get_args(Scope)):
        raise RoostError(f"--setting-sources takes user, project and local, not {unknown.pop()!r}.")
    return Flags(
        model=options.model,
        effort=options.effort,
        permission_mode="default"
        if options.permission_mode == "manual"
        else options.permission_mode,
        fallback_model=_items([options.fallback_model or ""]),
        betas=_items(options.betas),
        allowed_tools=_items(options.allowed),
        disallowed_tools=_items(options.denied),
        tools=tools,
        system_prompt=options.system_prompt,
        max_turns=options.max_turns,
        settings=_settings(options.settings) if options.settings else None,
        setting_sources=sources,
    )


def target_of(options: Namespace) -> Target:
    return Target(new_id=options.session_id, latest=options.latest, resume=options.resume)


def _items(values: list[str] | None) -> tuple[str, ...]:
    """Split at commas and spaces, except inside a rule's parentheses."""
    items = []
    for value in values or ():
        depth, item = 0, ""
        for character in value:
            depth += (character == "(") - (character == ")")
            if depth <= 0 and character in ", \t\n":
                items.append(item)
                item = ""
            else:
                item += character
        items.append(item)
    return tuple(filter(None, items))


def _settings(value: str) -> dict[str, Any]:
    if value.lstrip().startswith("{"):
        return parse_object(value.encode(), "--settings")
    if not Path(value).exists():
        raise RoostError(f"--settings: there is no file {value}")
    return read_object(Path(value))


def _positive(value: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]*", value):
        raise ArgumentTypeError(f"takes a whole number above 0, not {value!r}")
    return int(value)
