"""A conversation as plain text, for a model that is to read it rather than continue it."""

from collections.abc import Iterable, Iterator

import msgspec

from roost.app.model.request import Message
from roost.app.protocol.records import Block
from roost.app.protocol.text import excerpt

_LONGEST_RESULT = 4_000


def as_plain_text(messages: Iterable[Message]) -> str:
    """Slow for a long conversation, so call it on a thread."""
    return "\n\n".join(_passages(messages))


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
