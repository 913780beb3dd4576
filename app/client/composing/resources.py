"""Completing `@server:uri`."""

import re

from roost.app.client.composing.completion import Item, Offer
from roost.app.protocol.topics.mcp import ServerEntry

RESOURCE = re.compile(r"(?<!\S)@([\w:-]\S*)\Z")
_MOST_ITEMS = 100


def offer_resources(match: re.Match[str], servers: list[ServerEntry]) -> Offer:
    items: list[Item] = []
    for server in servers:
        start, typed = f"{server.name}:".lower(), match[1].lower()
        if start.startswith(typed) or typed.startswith(start):
            items += (
                Item(f"@{server.name}:{uri} ", name or uri, f"{server.name}:{uri}")
                for uri, name in server.resources.items()
                if typed[len(start) :] in f"{uri} {name}".lower() and uri.isprintable()
            )
    return Offer(match.start(), items[:_MOST_ITEMS])
