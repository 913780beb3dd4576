"""`roost auto-mode`."""

import asyncio
import json
import os
import sys
from argparse import Namespace

from roost.app.cli.confirming import agrees
from roost.app.cli.flags import settings as settings_flags
from roost.app.cli.parser import Parser
from roost.app.cli.shell import launch_here
from roost.app.config.errors import RoostError
from roost.app.config.files import editing_object, read_object, replace_file
from roost.app.config.launch import Flags, Launch
from roost.app.config.paths import Paths
from roost.app.config.settings import Settings, SettingsFiles
from roost.app.permissions.auto.guidance import BUILT_IN, SPLICE, dropped_defaults, effective_lists
from roost.app.protocol.text import printable

_KEY = "autoMode"
_CRITIQUE = """\
A developer has written rules for a classifier that allows or blocks a coding agent's actions. It \
sees the developer's messages and the agent's tool calls, but never their results. hard_deny \
always blocks; soft_deny blocks unless an allow entry covers the action or the developer asked for \
it; environment says what is trusted. Review the custom rules against the full lists. Quote each \
one that is ambiguous, redundant, in the wrong list, in conflict with another, impossible to judge \
from what the classifier sees, or likely to block ordinary work, and suggest better wording. Be \
brief, and if they are sound, say so."""


def main(arguments: list[str]) -> int:
    parser = Parser("roost auto-mode", description="The rules that auto mode's classifier follows.")
    action = parser.add_subparsers(required=True, metavar="ACTION").add_parser
    defaults = action("defaults", help="print the built-in lists as JSON")
    defaults.add_argument("--label", default="", metavar="PREFIX", help="only these, in any case")
    config = action("config", help="print the lists in force as JSON")
    critique = action("critique", help="have a model review your own rules")
    critique.add_argument("--model", help="default: the one that a session would use")
    reset = action("reset", help="remove autoMode from your own settings")
    reset.add_argument("-y", "--yes", action="store_true", help="do not ask first")
    for each in (config, critique):
        settings_flags.add(each)
    defaults.set_defaults(run=_defaults)
    config.set_defaults(run=_config)
    critique.set_defaults(run=_critique)
    reset.set_defaults(run=_reset)
    options = parser.parse_args(arguments)
    options.run(options)
    return 0


def _defaults(options: Namespace) -> None:
    label = options.label.casefold()
    _print(
        {k: [r for r in rules if r.casefold().startswith(label)] for k, rules in BUILT_IN.items()}
    )


def _config(options: Namespace) -> None:
    _print(effective_lists(_load(options)[1].values.auto_mode))


def _critique(options: Namespace) -> None:
    from roost.app.model.client import ModelClient
    from roost.app.model.receive import Observer
    from roost.app.model.request import Prompt

    launch, settings = _load(options)
    given = settings.values.auto_mode
    custom = {name: getattr(given, name) for name in BUILT_IN}
    if all(rules in (None, [SPLICE]) for rules in custom.values()):
        print("You have no rules of your own in autoMode, so there is nothing to review.")
        return
    client = ModelClient(launch, lambda: settings)
    text = json.dumps({"custom": custom, "effective": effective_lists(given)}, ensure_ascii=False)
    model = client.resolve(options.model or client.default_model())
    reply = asyncio.run(client.complete(Prompt.aside(_CRITIQUE, text), model, Observer()))
    if not reply.text.strip():
        raise RoostError(f"{model.id} gave no review ({reply.stop_reason}).")
    print(printable(reply.text))


def _reset(options: Namespace) -> None:
    paths = Paths(os.environ)
    name = paths.shorten(paths.settings)
    if _KEY not in read_object(paths.settings):
        print(f"{name} has no {_KEY}.")
    elif options.yes or agrees(f"Remove {_KEY} from {name}?", "Pass --yes."):
        copy = paths.roost / "auto-mode.removed.json"
        with editing_object(paths.settings) as content:
            replace_file(copy, json.dumps({_KEY: content.pop(_KEY, None)}, indent=2).encode())
        print(f"Removed {_KEY} from {name}. A copy is in {paths.shorten(copy)}.")
    else:
        print("Nothing was changed.")
    if _KEY in read_object(twin := paths.claude / "settings.json"):
        print(f"{_KEY} in {paths.shorten(twin)} is still in force; Roost does not edit that file.")


def _load(options: Namespace) -> tuple[Launch, Settings]:
    flags = Flags(**settings_flags.read(options))
    launch = launch_here(flags, interactive=False)
    settings = SettingsFiles(launch).current()
    for warning in (*settings.warnings, *dropped_defaults(settings.values.auto_mode)):
        print(printable(warning), file=sys.stderr)
    return launch, settings


def _print(lists: dict[str, list[str]]) -> None:
    print(json.dumps(lists, indent=2))
