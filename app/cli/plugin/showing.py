import json
from argparse import Namespace
from typing import Any

import msgspec

from roost.app.cli.plugin.changing import Action
from roost.app.extensions.plugins.overview import entry_of, overview
from roost.app.extensions.plugins.shop import Shop
from roost.app.protocol.text import counted
from roost.app.protocol.topics.plugins import PluginEntry


def add(action: Action) -> None:
    listing = action("list", aliases=["ls"], help="list the installed ones")
    listing.add_argument("--json", action="store_true")
    listing.add_argument("--available", action="store_true", help="and those of the marketplaces")
    listing.set_defaults(run=_list)
    details = action("details", help="show what one holds")
    details.add_argument("plugin", metavar="PLUGIN")
    details.set_defaults(run=_details)


def add_for_marketplaces(action: Action) -> None:
    listing = action("list", aliases=["ls"], help="list them")
    listing.add_argument("--json", action="store_true")
    listing.set_defaults(run=_list_marketplaces)


def _list(shop: Shop, options: Namespace) -> None:
    found = overview(shop.survey())
    if options.json:
        installed = [_as_json(plugin, shop) for plugin in found.plugins]
        both = {"installed": installed, "available": found.offers}
        _print_json(both if options.available else installed)
        return
    for plugin in found.plugins:
        keeper = f", from {plugin.keeper}" if plugin.keeper else ""
        title = f"{plugin.id} {plugin.version}".strip()
        shop.said.append(f"{title}: {plugin.state} ({plugin.scope}{keeper})")
        shop.said += (f"  {note.removeprefix(f'{plugin.id}: ')}" for note in plugin.notes)
    shop.said += found.problems
    if options.available:
        shop.said += (f"{offer.id}: available. {offer.description}" for offer in found.offers)
    if not shop.said:
        shop.said.append("No plugins are installed.")


def _details(shop: Shop, options: Namespace) -> None:
    plugin = entry_of(shop.plugin(options.plugin), shop.survey())
    shop.said += filter(None, [f"{plugin.id} {plugin.version}", plugin.description])
    shop.said += (f"  {term:<15}{meaning}" for term, meaning in plugin.facts())
    shop.said += plugin.notes


def _list_marketplaces(shop: Shop, options: Namespace) -> None:
    markets = overview(shop.survey()).marketplaces
    if options.json:
        _print_json(markets)
        return
    for market in markets:
        keeper = f", from {market.keeper}" if market.keeper else ""
        state = market.problem or counted(market.size, "plugin")
        shop.said.append(f"{market.name} ({market.address}{keeper}): {state}")
    if not markets:
        shop.said.append("There are no marketplaces.")


def _as_json(plugin: PluginEntry, shop: Shop) -> dict[str, Any]:
    paths = shop.launch.paths
    return {
        "id": plugin.id,
        "version": plugin.version,
        "scope": plugin.scope,
        "enabled": plugin.state != "disabled",
        "installPath": str(paths.expand(plugin.folder, paths.home)),
        "parts": plugin.parts,
        "notes": plugin.notes,
    }


def _print_json(value: object) -> None:
    print(json.dumps(msgspec.to_builtins(value), indent=2))
