"""`roost host`."""

import os
import shlex
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec

import roost
from roost.app.cli.outages import Outages
from roost.app.cli.parser import Parser, around_dashes
from roost.app.config.errors import RoostError
from roost.app.config.files import editing_object
from roost.app.config.hosts import HOST_NAME, HostEntry, known_hosts
from roost.app.config.paths import Paths
from roost.app.protocol.hosts.link import HOW_TO_INSTALL, HostLink
from roost.app.protocol.text import printable


def main(arguments: list[str]) -> int:
    parser = Parser("roost host", description="Other machines, whose sessions join the list.")
    commands = parser.add_subparsers(required=True, metavar="{add,list,remove}")
    add = commands.add_parser(
        "add",
        help="check a machine and remember it",
        usage="roost host add NAME [DESTINATION] [--dir PATH] [-- COMMAND ...]",
        epilog="COMMAND is used in place of SSH, and must end in `roost daemon pipe`.",
    )
    add.add_argument("name", help="what to call it, as in @NAME")
    add.add_argument("destination", nargs="?", help="as you would give it to ssh; default: NAME")
    add.add_argument("--dir", default="", metavar="PATH", help="where its new sessions start")
    add.set_defaults(run=_add)
    commands.add_parser("list", help="show each, and whether it answers").set_defaults(run=_list)
    remove = commands.add_parser("remove", help="forget one; its sessions go on")
    remove.add_argument("name")
    remove.set_defaults(run=_remove)
    own, command = around_dashes(arguments)
    options = parser.parse_args(own, Namespace(command=tuple(command[1:])))
    options.run(options, Paths(os.environ))
    return 0


def _add(options: Namespace, paths: Paths) -> None:
    if not HOST_NAME.fullmatch(name := options.name):
        raise RoostError(
            "A host's name is up to 40 letters, digits, dots, dashes and underscores. "
            "Put the address after it: roost host add devbox me@example.com"
        )
    if options.command and options.destination:
        raise RoostError("Give a destination for SSH or a command, not both.")
    ssh = "" if options.command else options.destination or name
    entry = HostEntry(ssh, options.command, options.dir)
    version = _version_on(name, entry)
    Outages(paths).end(name)
    with editing_object(paths.settings) as settings:
        if not isinstance(hosts := settings.setdefault("hosts", {}), dict):
            raise RoostError(f"hosts in {paths.settings} is not an object.")
        verb, hosts[name] = "Changed" if name in hosts else "Added", msgspec.to_builtins(entry)
    print(f"{verb} {name}, which has Roost {version}.")
    if version != roost.__version__:
        print(f"This is {roost.__version__}, so some things may be refused. {HOW_TO_INSTALL}")
    print(f"Start a session there with `roost --host {name}`, or with @{name} in the list.")


def _list(options: Namespace, paths: Paths) -> None:
    def described(name: str) -> str:
        entry = hosts[name]
        try:
            state = f"Roost {_version_on(name, entry)}"
            outages.end(name)
        except RoostError as error:
            outages.begin(name)
            state = str(error).partition("\n")[0]
        route = f"ssh {entry.ssh}" if entry.ssh else shlex.join(entry.command)
        return printable("  ".join(filter(None, (name, route, entry.dir, state))))

    hosts, outages = known_hosts(paths), Outages(paths)
    with ThreadPoolExecutor(len(hosts) or 1) as pool:
        print("\n".join(pool.map(described, hosts)) or "No hosts. `roost host add` adds one.")


def _remove(options: Namespace, paths: Paths) -> None:
    with editing_object(paths.settings) as settings:
        if not (isinstance(hosts := settings.get("hosts"), dict) and options.name in hosts):
            raise RoostError(f"There is no host {options.name}.")
        del hosts[options.name]
    print(f"Removed {options.name}. Its sessions go on.")


def _version_on(name: str, entry: HostEntry) -> str:
    with closing(HostLink(name, entry, os.environ).connect()) as link:
        return printable(link.welcome.build.version)
