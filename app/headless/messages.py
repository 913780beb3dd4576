"""The `assistant` and `user` frames of `stream-json`."""

import msgspec

from roost.app.config.files import MIB
from roost.app.headless.outcome import usage_fields
from roost.app.headless.printer import Frame
from roost.app.headless.stdin import Message
from roost.app.protocol import records as r
from roost.app.protocol.text import excerpt
from roost.app.protocol.topics.scripts import CallAnswered, uuid_of
from roost.app.protocol.usage import Usage

# The Agent SDK gives up on a session at a line of 1 MiB.
_LARGEST_FRAME = MIB - 1_000
_LONGEST_TEXT = 150_000


def assistant_frame(reply: r.Replied, content: list[r.Block], api_id: str | None = None) -> Frame:
    is_aborted = reply.stop_reason == "cut_off"
    message = {
        "id": api_id or f"msg_{uuid_of(reply).replace('-', '')}",
        "type": "message",
        "role": "assistant",
        "model": reply.model,
        "content": [_as_expected(block) for block in content],
        "stop_reason": None if is_aborted else reply.stop_reason,
        "usage": usage_fields(reply.spend.usage),
    }
    frame: Frame = {"type": "assistant", "message": message, "uuid": uuid_of(reply)}
    return frame | {"parent_tool_use_id": None} | ({"aborted": True} if is_aborted else {})


def failure_frame(ending: r.TurnEnded) -> Frame:
    content = [{"type": "text", "text": ending.message}]
    message = {"role": "assistant", "model": "<synthetic>", "content": content}
    return {
        "type": "assistant",
        "message": message | {"stop_reason": None, "usage": usage_fields(Usage())},
        "parent_tool_use_id": None,
        "error": r.kind_of_failure(ending.http_status),
    }


def _as_expected(block: r.Block) -> r.Block:
    if block["type"] == "tool_use":
        name, given = r.call_in(block)
        return block | {"name": name, "input": given}
    return {"signature": ""} | block if block["type"] == "thinking" else block


def user_frame(content: str | list[r.Block], uuid: str | None, **more: object) -> Frame:
    """It repeats what the model was told, so it alone is cut down if it is too large."""
    frame = {"type": "user", "uuid": uuid, "parent_tool_use_id": None}
    whole = frame | more | {"message": {"role": "user", "content": content}}
    if _fits(whole):
        return whole
    whole.pop("tool_use_result", None)
    return (
        whole if _fits(whole) else whole | {"message": {"role": "user", "content": _cut(content)}}
    )


def replay_frame(message: Message) -> Frame:
    return user_frame(message.message.content, message.uuid, isReplay=True)


def result_frame(ended: r.CallEnded, answered: CallAnswered | None) -> Frame:
    media = answered.attachments if answered and ended.attachments else []
    block = {
        "type": "tool_result",
        "tool_use_id": ended.call,
        "content": [{"type": "text", "text": ended.text}, *media] if media else ended.text,
        "is_error": ended.outcome != "done",
    }
    response = {"tool_use_result": answered.response} if answered else {}
    return user_frame([block], uuid_of(ended), **response)


def _fits(frame: Frame) -> bool:
    return len(msgspec.json.encode(frame)) <= _LARGEST_FRAME


def _cut(content: str | list[r.Block]) -> str | list[r.Block]:
    if isinstance(content, str):
        return excerpt(content, _LONGEST_TEXT)
    if content[0]["type"] == "tool_result":
        return [content[0] | {"content": _cut(content[0]["content"])}]
    texts = (
        block.get("text", f"[This {block['type']} is too large to show.]") for block in content
    )
    return [{"type": "text", "text": _cut("\n\n".join(texts))}]
