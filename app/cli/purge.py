"""`roost purge`."""

from argparse import Namespace
from pathlib import Path

from roost.app.cli.confirming import agrees, answer_to
from roost.app.cli.parser import Parser
from roost.app.cli.shell import launch_here, service
from roost.app.client.composing.purging import typed_remnants
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.text import counted, printable
from roost.app.protocol.topics.stored import ListProjects, Purge

_IN_A_SCRIPT = "In a script, give the path and --yes."


def main(arguments: list[str]) -> int:
    options, launch = _parse(arguments), launch_here()
    project = None if options.all else _project(options.path, launch)
    typed = typed_remnants(launch.paths, project)
    if not (remnants := [*service().request(Purge(launch, project)), *typed]):
        raise RoostError(f"Nothing is stored about {project or 'any project'}.")
    print(printable(f"Stored in {launch.paths.roost} about {project or 'every project'}:"))
    for remnant in remnants:
        print(printable(f"  {remnant}"))
    print("Worktrees, branches and refs in git are left as they are, and so is ~/.claude.")
    if options.dry_run:
        return 0
    if not (chosen := _confirmed(remnants, options)):
        print("Nothing was erased.")
        return 1
    service().request(Purge(launch, project, tuple(each for each in chosen if each not in typed)))
    for remnant in typed.keys() & chosen:
        typed[remnant]()
    print(f"Erased {counted(len(chosen), 'item')}.")
    return 0


def _parse(arguments: list[str]) -> Namespace:
    parser = Parser("roost purge", description="Erase all that Roost has stored about a project.")
    which = parser.add_mutually_exclusive_group().add_argument
    which("path", nargs="?", help="its folder, which need not exist; by default, from a list")
    which("--all", action="store_true", help="every project")
    parser.add_argument("--dry-run", action="store_true", help="only show what would be erased")
    how = parser.add_mutually_exclusive_group().add_argument
    how("-y", "--yes", action="store_true", help="do not ask")
    how("-i", "--interactive", action="store_true", help="ask about each item")
    return parser.parse_args(arguments)


def _project(given: str | None, launch: Launch) -> str:
    if given:
        return str(Path(given).resolve())
    if not (known := service().request(ListProjects(launch))):
        raise RoostError("Nothing is stored about any project.")
    for number, project in enumerate(known, 1):
        print(printable(f"{number:>3}. {launch.paths.shorten(Path(project))}"))
    answer = answer_to("Which project?", _IN_A_SCRIPT)
    if not (answer.isdecimal() and 1 <= int(answer) <= len(known)):
        raise RoostError(f"That is not a number from 1 to {len(known)}. Nothing was erased.")
    return known[int(answer) - 1]


def _confirmed(remnants: list[str], options: Namespace) -> list[str]:
    if options.interactive:
        return [remnant for remnant in remnants if agrees(f"Erase {remnant}?", _IN_A_SCRIPT)]
    return remnants if options.yes or agrees("Erase all this for good?", _IN_A_SCRIPT) else []
