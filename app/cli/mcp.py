"""`roost mcp`."""

import os
from argparse import Namespace
from typing import Any, get_args

from roost.app.cli.parser import Parser, around_dashes
from roost.app.cli.shell import launch_here
from roost.app.config.errors import RoostError
from roost.app.config.files import parse_object
from roost.app.config.launch import Launch
from roost.app.extensions.mcp import files
from roost.app.extensions.mcp.editing import add_server, remove_server
from roost.app.protocol.text import printable

_ABOUT = {
    "add": "add a server: NAME URL, or NAME -- COMMAND…",
    "add-json": "add a server from the JSON of its entry",
    "remove": "remove a server",
    "list": "connect to each server, and say how it is",
    "get": "show one server",
    "login": "sign in to a server",
    "logout": "forget a server's tokens",
    "reset-project-choices": "forget which of this project's servers you approved",
    "serve": "be an MCP server on stdio, with Roost's tools",
}


def _parser() -> Parser:
    parser = Parser("roost mcp", description="Set up and check MCP servers.")
    verbs = parser.add_subparsers(dest="verb", metavar="COMMAND", parser_class=Parser)
    of = {
        verb: verbs.add_parser(verb, help=about, description=about)
        for verb, about in _ABOUT.items()
    }
    for verb in ("add", "add-json", "remove", "get", "login", "logout"):
        of[verb].add_argument("name")
    for verb in ("add", "add-json", "remove"):
        scopes = get_args(files.OwnScope)
        of[verb].add_argument("-s", "--scope", choices=scopes, help="local, unless given")
    flag = of["add"].add_argument
    flag("target", nargs="*", help="a URL, or a command and its arguments")
    flag("-t", "--transport", choices=("stdio", "http", "sse", "ws"))
    flag("-e", "--env", metavar="NAME=VALUE", action="append", default=[])
    flag("-H", "--header", metavar="'NAME: VALUE'", action="append", default=[])
    flag("--client-id", help="of an OAuth client that you have registered")
    flag("--callback-port", type=int, help="of that client's redirect address")
    of["add-json"].add_argument("json")
    of["login"].add_argument("--no-browser", action="store_true", help="only print the address")
    return parser


def main(arguments: list[str]) -> int:
    options, launch = _parse(arguments), launch_here()
    match options.verb:
        case "add" | "add-json":
            is_json = options.verb == "add-json"
            entry = (
                parse_object(os.fsencode(options.json), "add-json") if is_json else _entry(options)
            )
            scope: files.OwnScope = options.scope or "local"
            add_server(launch, scope, options.name, entry)
            _report(launch, f"Added {options.name} to", scope)
        case "remove":
            _report(
                launch,
                f"Removed {options.name} from",
                remove_server(launch, options.name, options.scope),
            )
        case "reset-project-choices":
            files.forget_approvals(launch)
            print(
                "Roost will ask again about this project's servers, unless a setting approves them."
            )
        case _:
            from roost.app.cli.mcp_servers import run

            return run(options)
    return 0


def _parse(arguments: list[str]) -> Namespace:
    """By itself, argparse loses a positional that comes after a flag."""
    parser = _parser()
    own, command = around_dashes(arguments)
    options, rest = parser.parse_known_args(own)
    if not options.verb:
        parser.error(f"choose from {', '.join(_ABOUT)}")
    if strange := [word for word in rest if word.startswith("-") or options.verb != "add"]:
        advice = " Put -- before the server's command." if options.verb == "add" else ""
        parser.error(f"unrecognized arguments: {' '.join(strange)}.{advice}")
    if options.verb == "add":
        options.target += (*rest, *command[1:])
    return options


def _entry(options: Namespace) -> dict[str, Any]:
    if not options.target:
        raise RoostError("Give the server's URL, or -- and its command.")
    first, *more = options.target
    usual = {"http": "http", "https": "http", "ws": "ws", "wss": "ws"}.get(first.split("://")[0])
    kind = options.transport or ("://" in first and usual) or "stdio"
    oauth = {"clientId": options.client_id, "callbackPort": options.callback_port}
    oauth = {key: value for key, value in oauth.items() if value}
    if kind == "stdio":
        if options.header or oauth:
            raise RoostError("Headers and OAuth are for a server with a URL.")
        entry = {"command": first, "args": more, "env": _pairs(options.env, "=")}
    elif more or options.env:
        raise RoostError("A server with a URL takes no arguments and no --env.")
    else:
        entry = {"url": first, "headers": _pairs(options.header, ":"), "oauth": oauth}
    return {"type": kind} | {key: value for key, value in entry.items() if value}


def _pairs(texts: list[str], sign: str) -> dict[str, str]:
    parts = [text.partition(sign) for text in texts]
    if not all(name.strip() and found for name, found, _ in parts):
        raise RoostError("Write --env as NAME=VALUE, and --header as 'NAME: VALUE'.")
    return {name.strip(): value.strip() if sign == ":" else value for name, _, value in parts}


def _report(launch: Launch, what: str, scope: files.OwnScope) -> None:
    place = launch.paths.shorten(files.own_file(launch, scope))
    print(printable(f"{what} the {scope} scope, in {place}"))
