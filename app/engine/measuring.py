"""What fills a conversation's context."""

import asyncio
from collections import Counter

import msgspec

from roost.app.engine.briefing import previewed_prefix
from roost.app.engine.context import BYTES_PER_TOKEN, TOKENS_PER_ATTACHMENT
from roost.app.engine.session import Session
from roost.app.engine.window import compacts_at, window_of
from roost.app.model.request import Message
from roost.app.protocol.records import Block, PrefixFixed
from roost.app.protocol.topics.conversation import ContextUsage, Share

_Sizes = dict[str, Counter[str]]
"""Bytes by kind, and then by item."""


async def measure_context(session: Session) -> ContextUsage:
    context = session.context
    prefix = context.prefix or await previewed_prefix(session)
    sizes = await asyncio.to_thread(_sizes, prefix, list(context.messages))
    size = sum(items.total() for items in sizes.values()) or 1
    scale = context.tokens / size if context.prefix else 1 / BYTES_PER_TOKEN
    shares = tuple(
        Share(
            kind,
            round(items.total() * scale),
            tuple((name, round(size * scale)) for name, size in items.most_common() if name),
        )
        for kind, items in sizes.items()
    )
    window = session.world.model.context_window
    return ContextUsage(shares, window, compacts_at(session), window_of(session)[1])


def _sizes(prefix: PrefixFixed, messages: list[Message]) -> _Sizes:
    kinds = ("System prompt", "Tools", "Instructions", "Your prompts", "Replies", "Tool calls")
    sizes: _Sizes = {kind: Counter() for kind in kinds}
    sizes["System prompt"][""] = sum(map(len, prefix.system))
    sizes["Instructions"][""] = sum(map(len, prefix.briefing))
    sizes["Tools"].update({t["name"]: len(msgspec.json.encode(t)) for t in prefix.tools})
    tool_of: dict[str, str] = {}
    for message in messages:
        for block in map(msgspec.json.decode, message.content):
            if block["type"] == "tool_use":
                tool_of[block["id"]] = block["name"]
            if call := block.get("tool_use_id") or block.get("id"):
                sizes["Tool calls"][tool_of.get(call, "")] += _size(block)
            elif message.role == "assistant":
                sizes["Replies"][""] += _size(block)
            else:
                is_roosts = block.get("text", "").startswith("<system-reminder>")
                sizes["Instructions" if is_roosts else "Your prompts"][""] += _size(block)
    return sizes


def _size(block: Block) -> int:
    if block["type"] in ("image", "document"):
        return TOKENS_PER_ATTACHMENT * BYTES_PER_TOKEN
    if isinstance(inner := block.get("content"), list):
        return sum(map(_size, inner))
    return len(msgspec.json.encode(block | {"signature": ""} if "signature" in block else block))
