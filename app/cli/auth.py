"""`roost auth`."""

import json
import sys
from contextlib import suppress

from roost.app.cli.parser import Parser
from roost.app.cli.shell import launch_here
from roost.app.cli.unsupported import SIGN_IN, refusal
from roost.app.config.credentials import Endpoint, NoCredentials, find_endpoint, forget_login
from roost.app.config.errors import RoostError
from roost.app.config.settings import SettingsFiles


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["login"]:
        raise RoostError(f"{refusal('auth login', SIGN_IN)} /login saves an API key.")
    parser = Parser("roost auth", description="The credentials that a session here would use.")
    commands = parser.add_subparsers(required=True, dest="command")
    status = commands.add_parser("status", help="print them as JSON; exit 1 if there are none")
    form = status.add_mutually_exclusive_group().add_argument
    form("--json", action="store_true", help="the default")
    form("--text", action="store_true", help="print a sentence instead")
    commands.add_parser("logout", help="forget the saved key or local server")
    options, launch = parser.parse_args(arguments), launch_here()
    if options.command == "logout":
        print(forget_login(launch.paths))
        with suppress(RoostError):
            left = find_endpoint(SettingsFiles(launch).current(), launch.paths)
            print(f"Sessions here still use {left.description}.", file=sys.stderr)
        return 0
    try:
        endpoint = find_endpoint(SettingsFiles(launch).current(), launch.paths)
        sentence = endpoint.description
    except NoCredentials as error:
        endpoint, sentence = None, str(error)
    facts = {
        "loggedIn": bool(endpoint),
        "authMethod": _method(endpoint),
        "configDirectory": str(launch.paths.roost),
    }
    print(sentence if options.text else json.dumps(facts, indent=2))
    return 0 if endpoint else 1


def _method(endpoint: Endpoint | None) -> str:
    if not endpoint:
        return "none"
    if endpoint.cloud or endpoint.local:
        return "third_party"
    if endpoint.helper:
        return "api_key_helper"
    return "oauth_token" if endpoint.source == "ANTHROPIC_AUTH_TOKEN" else "api_key"
