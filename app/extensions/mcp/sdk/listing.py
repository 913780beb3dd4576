"""Asking a server what it offers."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from mcp.client.client import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from pydantic import BaseModel

from roost.app.extensions.mcp.host import Json, ServerError
from roost.app.extensions.mcp.offers import LONGEST_DESCRIPTION, Offers

_MOST_ITEMS = 2_000
_MOST_PAGES = 200


def as_json(model: BaseModel) -> Json:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


async def offers_of(client: Client) -> Offers:
    has = client.server_capabilities
    kinds = [kind for kind in ("tools", "prompts", "resources") if getattr(has, kind)]
    lists = await asyncio.gather(*(_all(kind, getattr(client, f"list_{kind}")) for kind in kinds))
    facts = {
        "instructions": (client.instructions or "")[:LONGEST_DESCRIPTION],
        "has_resources": bool(has.resources),
    }
    return msgspec.convert(dict(zip(kinds, lists, strict=True)) | facts, Offers)


async def _all(kind: str, lister: Callable[..., Awaitable[Any]]) -> list[Json]:
    items: list[Json] = []
    cursor = None
    for _ in range(_MOST_PAGES):
        try:
            page = await lister(cursor=cursor)
        except MCPError as error:
            # Many claim prompts or resources and cannot list them. Their tools still work.
            if kind == "tools" or isinstance(error, ConnectionClosedError):
                raise
            break
        items += map(as_json, getattr(page, kind)[: _MOST_ITEMS + 1])
        if not (cursor := page.next_cursor) or len(items) > _MOST_ITEMS:
            break
    if kind == "tools" and (cursor or len(items) > _MOST_ITEMS):
        raise ServerError(f"It lists over {_MOST_ITEMS:,} tools, or {_MOST_PAGES} pages of them.")
    return items[:_MOST_ITEMS]
