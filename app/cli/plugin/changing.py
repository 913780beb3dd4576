import getpass
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import get_args

from roost.app.cli.confirming import can_ask
from roost.app.config.errors import RoostError
from roost.app.config.launch import Scope
from roost.app.extensions.plugins import removing
from roost.app.extensions.plugins.changes import apply
from roost.app.extensions.plugins.shop import Shop
from roost.app.protocol.text import printable
from roost.app.protocol.topics.plugins import Change, Verb

Action = Callable[..., ArgumentParser]


def add(action: Action) -> None:
    install = _verb(action, "install", "install one from a marketplace", "i")
    uninstall = _verb(action, "uninstall", "remove one", "remove", "rm")
    enable = _verb(action, "enable", "turn one on, with what it depends on")
    disable = _verb(action, "disable", "turn one off")
    update = _verb(action, "update", "get the newest version of one")
    configure = _verb(action, "configure", "set one's options")
    prune = _verb(action, "prune", "remove dependencies that nothing needs", "autoremove")
    for each in (install, uninstall, enable, update, configure):
        each.add_argument("subject", metavar="PLUGIN", help="its name, or name@marketplace")
    which = disable.add_mutually_exclusive_group(required=True).add_argument
    which("subject", metavar="PLUGIN", nargs="?", default="")
    which("-a", "--all", action="store_true")
    for each in (install, uninstall, enable, disable, update):
        each.add_argument("-s", "--scope", choices=get_args(Scope))
    for each in (install, uninstall, update, prune):
        each.add_argument("-y", "--yes", action="store_true", help="agree, except to deleting data")
    install.add_argument("--config", action="append", default=[], metavar="KEY=VALUE")
    configure.add_argument("config", nargs="*", metavar="KEY=VALUE", help="default: ask for each")
    data = uninstall.add_mutually_exclusive_group().add_argument
    data("--keep-data", dest="erases", action="store_const", const=False, help="without asking")
    data("--delete-data", dest="erases", action="store_const", const=True, help="without asking")
    uninstall.add_argument("--prune", action="store_true", help="and then prune")
    prune.add_argument("--dry-run", action="store_true", help="only list them")


def add_for_marketplaces(action: Action) -> None:
    adding = _verb(action, "marketplace add", "add one")
    adding.add_argument("subject", metavar="SOURCE", help="./folder, owner/repository or a URL")
    adding.add_argument("-s", "--scope", choices=get_args(Scope), help="also name it in settings")
    removal = _verb(action, "marketplace remove", "remove one, and its plugins", "rm")
    removal.add_argument("subject", metavar="NAME")
    update = _verb(action, "marketplace update", "fetch one again, or all")
    update.add_argument("subject", metavar="NAME", nargs="?", default="")


def _verb(action: Action, verb: Verb, purpose: str, *aliases: str) -> ArgumentParser:
    parser = action(verb.split()[-1], aliases=aliases, help=purpose)
    parser.set_defaults(run=_run, verb=verb, subject="", scope=None, config=[], erases=None)
    parser.set_defaults(yes=False, prune=False, dry_run=False, all=False)
    return parser


def _run(shop: Shop, options: Namespace) -> None:
    if options.dry_run:
        removing.prune(shop, is_dry_run=True)
        return
    if options.verb == "disable" and not (options.subject or options.all):
        raise RoostError("Name a plugin, or pass --all.")
    if not all("=" in pair for pair in options.config):
        raise RoostError("Write each option as KEY=VALUE.")
    values = dict(pair.split("=", 1) for pair in options.config)
    if options.verb == "configure" and not values:
        values = _ask_for_options(shop, options.subject)
    erases = options.erases
    if erases is None and (options.yes or not can_ask()):
        erases = False
    apply(shop, Change(options.verb, options.subject, options.scope, values, erases))
    if options.prune:
        apply(shop, Change("prune"))


def _ask_for_options(shop: Shop, name: str) -> dict[str, str]:
    """So that a secret need not be on a command line. Enter leaves a value as it is."""
    if not (options := shop.plugin(name).manifest.user_config):
        raise RoostError(f"{name} has no options.")
    if not can_ask():
        raise RoostError(f"Give KEY=VALUE for any of {', '.join(options)}.")
    values = {}
    for key, option in options.items():
        question = printable(f"{option.title or key} ({option.description or option.type}): ")
        try:
            values[key] = getpass.getpass(question) if option.sensitive else input(question)
        except EOFError:
            raise RoostError("Nothing was saved.") from None
    return {key: value for key, value in values.items() if value}
