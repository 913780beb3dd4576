"""`roost plugin`. Each module here adds its actions, and gives each a `run(shop, options)`."""

from functools import partial

from roost.app.cli.confirming import confirms
from roost.app.cli.parser import Parser
from roost.app.cli.plugin import authoring, changing, showing
from roost.app.cli.shell import launch_here
from roost.app.extensions.plugins.shop import Shop
from roost.app.protocol.text import printable


def main(arguments: list[str]) -> int:
    parser = Parser("roost plugin", description="Install, manage and write plugins.")
    action = parser.add_subparsers(required=True, metavar="ACTION").add_parser
    for area in (changing, showing, authoring):
        area.add(action)
    market = action("marketplace", aliases=["market"], help="add, list, remove or update them")
    actions = market.add_subparsers(required=True, metavar="ACTION")
    changing.add_for_marketplaces(actions.add_parser)
    showing.add_for_marketplaces(actions.add_parser)
    options = parser.parse_args(arguments)
    confirm = partial(confirms, is_agreed=vars(options).get("yes", False))
    shop = Shop(launch_here(interactive=False), confirm)
    try:
        options.run(shop, options)
    finally:
        for line in shop.said:
            print(printable(line))
    return 0
