"""`roost agents`, on the screen."""

import os
from pathlib import Path

from roost.app.cli.arguments import flags_of, parse_arguments, session_parser
from roost.app.cli.flags.remote import placed
from roost.app.cli.flags.screen import add_screen_reader
from roost.app.cli.parser import Parser
from roost.app.cli.screen import require_terminal, show
from roost.app.cli.shell import launch_here
from roost.app.client.destinations import TheList
from roost.app.config.background import require_background
from roost.app.config.errors import RoostError
from roost.app.config.settings import SettingsFiles

# Each means what it means to `roost`, for the sessions that the view starts.
_WITH_A_VALUE = (
    *("--model", "--effort", "--permission-mode", "--agent", "--settings", "--setting-sources"),
    *("--add-dir", "--plugin-dir", "--mcp-config", "--host"),
)
_SWITCHES = (
    "--dangerously-skip-permissions",
    "--allow-dangerously-skip-permissions",
    "--safe-mode",
)


def main(arguments: list[str]) -> int:
    parser = Parser("roost agents", description="Watch, answer and start sessions.")
    parser.add_argument("--cwd", metavar="PATH", help="only those started under this folder")
    parser.add_argument("--json", action="store_true", help="print them for a script instead")
    add_screen_reader(parser)
    passed = parser.add_argument_group("for the sessions that it starts")
    helps = session_parser().help_by_flag()
    for flag in _WITH_A_VALUE:
        passed.add_argument(
            flag, dest=flag, action="append", default=[], metavar="VALUE", help=helps[flag]
        )
    for flag in _SWITCHES:
        passed.add_argument(flag, dest=flag, action="store_true", help=helps[flag])
    given = vars(options := parser.parse_args(arguments))
    under = Path(os.path.expanduser(given["cwd"])).resolve() if given["cwd"] else None
    if under and not under.is_dir():
        raise RoostError(f"--cwd: there is no folder {under}")
    own = [f"{flag}={value}" for flag in _WITH_A_VALUE for value in given[flag]]
    for_sessions = parse_arguments([*own, *filter(given.get, _SWITCHES)])
    launch = placed(launch_here(flags_of(for_sessions)), for_sessions)
    require_background(SettingsFiles(launch).current())
    require_terminal("`roost agents --json`")
    return show(launch, options, TheList(under))
