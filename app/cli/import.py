"""`roost import`."""

from roost.app.cli.confirming import confirms
from roost.app.cli.parser import Parser
from roost.app.cli.shell import launch_here
from roost.app.config.errors import RoostError
from roost.app.extensions.importing import AGENTS, bring, find_offers
from roost.app.protocol.text import counted, printable


def main(arguments: list[str]) -> int:
    parser = Parser(
        "roost import",
        description="Copy another agent's instructions, MCP servers, commands, agents and skills.",
    )
    parser.add_argument("source", nargs="?", choices=AGENTS, help="default: both")
    parser.add_argument("--dry-run", action="store_true", help="only list them")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask first")
    options, launch = parser.parse_args(arguments), launch_here(interactive=False)
    offers = find_offers(launch, agent := options.source or "")
    for offer in offers:
        if offer.obstacle:
            print(printable(f"Skipped {offer.label}: {offer.obstacle}."))
        elif options.dry_run or not options.yes:
            print(printable(f"Found {offer.label}"))
    if not (chosen := [offer.id for offer in offers if not offer.obstacle]):
        print("There is nothing to import.")
    elif not options.dry_run:
        if not (options.yes or confirms(f"Import {counted(len(chosen), 'thing')}?")):
            raise RoostError("Nothing was imported. Pass --yes, or choose among them with /import.")
        done, failed = bring(launch, agent, chosen)
        print(printable("\n".join(done)))
        if failed:
            raise RoostError("\n".join(failed))
    return 0
