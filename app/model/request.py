"""The body of a Messages request."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Raw, Struct

from roost.app.config.env import number, switch
from roost.app.config.launch import Effort
from roost.app.model.table import Model
from roost.app.protocol.wire import raw

_USUAL_MAX_TOKENS = 64_000
_LEAST_THINKING = 1024


class Message(Struct):
    role: Literal["user", "assistant"]
    content: list[Raw]
    """Encoded once, so a request costs a copy of the history rather than a walk of it."""


class Prompt(Struct, frozen=True):
    system: Sequence[str]
    messages: Sequence[Message]
    tools: Raw | None = None
    effort: Effort | None = None
    output_schema: dict[str, Any] | None = None
    is_aside: bool = False
    """A one-off request, for which caching would be money lost."""
    fast: bool = False
    thinking: bool = True
    """Some models think whatever this says."""
    thinking_budget: int | None = None
    thinking_display: str = "summarized"
    task_budget: int | None = None
    """Tokens that the model is to pace its work by."""

    @classmethod
    def aside(cls, system: str, text: str, schema: dict[str, Any] | None = None) -> "Prompt":
        message = Message("user", [raw({"type": "text", "text": text})])
        return cls([system], [message], effort="low", output_schema=schema, is_aside=True)


class Body(NamedTuple):
    data: bytes
    messages_at: int
    """They come last, from this offset on, so that the rest can be changed without reading them."""


def encode_request(prompt: Prompt, model: Model, env: Mapping[str, str], *, fast: bool) -> Body:
    """It takes no long call into C, so on a thread it holds up nobody."""
    wanted = number(env, "CLAUDE_CODE_MAX_OUTPUT_TOKENS", _USUAL_MAX_TOKENS)
    max_tokens = min(wanted, model.max_output_tokens)
    system: list[dict[str, Any]] = [{"type": "text", "text": text} for text in prompt.system]
    messages = list(prompt.messages)
    if not prompt.is_aside and not switch(env, "DISABLE_PROMPT_CACHING"):
        mark = {"type": "ephemeral"}
        if switch(env, "ENABLE_PROMPT_CACHING_1H"):
            mark["ttl"] = "1h"
        if system:
            system[0]["cache_control"] = mark
        _mark_for_caching(messages, mark)
    output = {
        "effort": model.nearest_effort(prompt.effort),
        "format": prompt.output_schema and {"type": "json_schema", "schema": prompt.output_schema},
        "task_budget": prompt.task_budget and {"type": "tokens", "total": prompt.task_budget},
    }
    fields = {
        "model": model.id,
        "max_tokens": max_tokens,
        "stream": True,
        "speed": fast and "fast",
        "thinking": _thinking(prompt, model, max_tokens, env),
        "output_config": {key: value for key, value in output.items() if value},
        "tools": prompt.tools,
        "system": system,
    }
    head = msgspec.json.encode({key: value for key, value in fields.items() if value})[:-1]
    pieces = [msgspec.json.encode(message) for message in messages] or [b""]
    pieces[0] = head + b',"messages":[' + pieces[0]
    pieces[-1] += b"]}"
    return Body(b",".join(pieces), len(head))


def _thinking(
    prompt: Prompt, model: Model, max_tokens: int, env: Mapping[str, str]
) -> dict[str, Any] | None:
    budget = prompt.thinking_budget or number(env, "MAX_THINKING_TOKENS", max_tokens // 2)
    if not (prompt.thinking and budget) and model.can_skip_thinking(prompt.effort):
        return None if model.thinking_off in ("never", "omitted") else {"type": model.thinking_off}
    if model.thinking == "adaptive":
        # Without "summarized", both the thinking and the narration between calls come back empty.
        return {"type": "adaptive", "display": prompt.thinking_display}
    if model.thinking == "budget" and not prompt.is_aside and max_tokens // 2 >= _LEAST_THINKING:
        budget = min(max(budget, _LEAST_THINKING), max_tokens - 1)
        display = {"display": "omitted"} if prompt.thinking_display == "omitted" else {}
        return {"type": "enabled", "budget_tokens": budget, **display}
    return None


def _mark_for_caching(messages: list[Message], mark: dict[str, str]) -> None:
    """Mark where this request ends and where the last one did.

    A mark finds a cached prefix only within 20 blocks, and one turn can add more than that.
    """
    suffix = b',"cache_control":' + msgspec.json.encode(mark) + b"}"
    for index in range(len(messages))[-4:]:
        if (message := messages[index]).role == "user":
            *rest, last = message.content
            messages[index] = Message("user", [*rest, Raw(bytes(last)[:-1] + suffix)])
