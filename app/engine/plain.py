"""A conversation as plain text, for a model that is to read it rather than continue it."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

import msgspec

from roost.app.model.request import Message
from roost.app.protocol.records import Block
from roost.app.protocol.text import excerpt

_LONGEST_RESULT = 4_000
_BETWEEN = "\n\n"


def as_plain_text(messages: Iterable[Message], limit: int) -> str:
    """About `limit` characters, from its start and its end. Slow, so call it on a thread."""
    passages = list(_passages(messages))
    # Joining megabytes, only to cut them out, would hold the loop.
    first = _enough_of(passages, limit // 2)
    last = len(passages) - _enough_of(passages[first:][::-1], limit // 2)
    skipped = sum(len(passage) + len(_BETWEEN) for passage in passages[first:last])
    return excerpt(_BETWEEN.join(passages[:first] + passages[last:]), limit, skipped)


def _enough_of(passages: list[str], characters: int) -> int:
    totals = enumerate(accumulate(map(len, passages)), 1)
    return next((count for count, total in totals if total > characters), len(passages))


def _passages(messages: Iterable[Message]) -> Iterator[str]:
    for message in messages:
        for encoded in message.content:
            block: Block = msgspec.json.decode(encoded)
            if block["type"] == "text":
                yield f"[{message.role}]\n{block['text']}"
            elif block["type"] == "tool_use":
                yield f"[call to {block['name']}]\n{excerpt(str(block['input']), _LONGEST_RESULT)}"
            elif block["type"] == "tool_result":
                content = block["content"]
                text = content if isinstance(content, str) else content[0]["text"]
                yield f"[tool result]\n{excerpt(text, _LONGEST_RESULT)}"
