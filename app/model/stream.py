"""Assembling a reply from server-sent events."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from roost.app.config.files import MIB
from roost.app.config.units import size_label
from roost.app.model.cost import spend_of
from roost.app.model.failures import Kind, ModelError, api_failure
from roost.app.model.table import Model
from roost.app.protocol.events import StreamKind
from roost.app.protocol.records import Block
from roost.app.protocol.usage import Spend, Usage

CUT_OFF = "cut_off"
"""The stop reason of a reply whose stream broke after something useful had arrived."""
# The longest reply, at an event a token, is a quarter of this.
_LARGEST_REPLY = 64 * MIB
_THINKING = ("thinking", "redacted_thinking")
_OUT_OF_ROOM = ("max_tokens", "model_context_window_exceeded")
_FIELD_OF_DELTA = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


@dataclass(frozen=True)
class Reply:
    model: Model
    content: list[Block]
    stop_reason: str
    stop_details: dict[str, Any]
    spend: Spend
    problem: str = ""
    """What cut it off."""

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.content if block["type"] == "text")


class _Start(msgspec.Struct):
    """What Roost relies on in a block. Gateways get these wrong, or send null for nothing."""

    type: str
    text: str | None = None
    thinking: str | None = None
    signature: str | None = None


class _CallStart(_Start, kw_only=True):
    id: str
    name: str
    input: dict[str, Any] | None = None


class _Ending(msgspec.Struct):
    stop_reason: str | None = None
    stop_details: dict[str, Any] | None = None


@dataclass
class _OpenBlock:
    block: Block
    pieces: dict[str, list[str]] = field(default_factory=dict)
    finished: bool = False

    def assemble(self) -> Block | None:
        """None for a tool call whose input did not all arrive."""
        block = dict(self.block)
        for name, pieces in self.pieces.items():
            block[name] = (block.get(name) or "") + "".join(pieces)
        if block["type"] == "tool_use":
            block["input"] = block.get("input") or {}
        if arguments := block.pop("partial_json", "").strip():
            try:
                block["input"] = msgspec.json.decode(arguments, type=dict)
            except (msgspec.DecodeError, RecursionError):
                return None
        return block


def is_thinking(block: Block) -> bool:
    return block["type"] in _THINKING


class ReplyReader:
    """Takes the bytes of one response, in any chunks."""

    def __init__(
        self,
        model: Model,
        on_text: Callable[[int, StreamKind, str], None],
        on_call: Callable[[str], None],
    ) -> None:
        self._model = model
        self._on_text = on_text
        self._on_call = on_call
        self.on_event: Callable[[dict[str, Any]], None] | None = None
        self._rest, self._size = bytearray(), 0
        self._blocks: dict[int, _OpenBlock] = {}
        self._usage: dict[str, Any] = {}
        self._ending: dict[str, Any] = {}
        self.deltas = 0
        self.is_complete = False

    def feed(self, chunk: bytes) -> None:
        self._size += len(chunk)
        if self._size > _LARGEST_REPLY:
            limit = f"the limit of {size_label(_LARGEST_REPLY)} for one reply"
            raise ModelError(Kind.FATAL, f"The server sent more than {limit}.")
        self._rest += chunk
        if b"\n" not in chunk:
            return
        *lines, self._rest = self._rest.split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and line[5:].strip() and not self.is_complete:
                try:
                    self._apply(msgspec.json.decode(line[5:]))
                except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                    sample = line[:120].decode(errors="replace")
                    raise ModelError(
                        Kind.TRANSIENT, f"The server sent a broken event: {sample}"
                    ) from None

    def _apply(self, event: dict[str, Any]) -> None:
        if self.on_event and event.get("type", "error") not in ("error", "ping"):
            self.on_event(event)
        match event.get("type", "error"):
            case "content_block_delta":
                self._extend(event["index"], event["delta"])
            case "content_block_start":
                block = event["content_block"]
                msgspec.convert(block, _CallStart if block["type"] == "tool_use" else _Start)
                self._blocks[event["index"]] = _OpenBlock(block)
                if block["type"] == "tool_use":
                    self._on_call(block["name"])
            case "content_block_stop":
                self._blocks[event["index"]].finished = True
            case "message_start":
                self._count(event["message"].get("usage"))
            case "message_delta":
                msgspec.convert(event["delta"], _Ending)
                self._ending |= event["delta"]
                self._count(event.get("usage"))
            case "message_stop":
                self.is_complete = True
            case "error":
                raise api_failure(event, None, {})

    def _extend(self, index: int, delta: dict[str, Any]) -> None:
        self.deltas += 1
        block = self._blocks[index]
        if name := _FIELD_OF_DELTA.get(delta["type"]):
            if not isinstance(delta[name], str):
                raise TypeError
            block.pieces.setdefault(name, []).append(delta[name])
            if name == "text" or name == "thinking":
                self._on_text(index, "text" if name == "text" else "thinking", delta[name])
        elif delta["type"] == "citations_delta":
            block.block["citations"] = [*(block.block.get("citations") or ()), delta["citation"]]

    def _count(self, usage: dict[str, Any] | None) -> None:
        given = {key: value for key, value in (usage or {}).items() if value is not None}
        msgspec.convert(msgspec.structs.asdict(spend_of(self._model, given).usage), Usage)
        self._usage |= given

    def reply(self, *, keep_unfinished_text: bool = False) -> Reply:
        """What has arrived, less everything that the API would refuse to be sent back."""
        reason = (self._ending.get("stop_reason") or "end_turn") if self.is_complete else CUT_OFF
        blocks = list(self._blocks.values())
        # Servers close the call that ran out of room, and some give it a valid but partial input.
        if self._ending.get("stop_reason") in _OUT_OF_ROOM and blocks:
            blocks[-1].finished &= blocks[-1].block["type"] == "text"
        content = []
        for open_block in blocks:
            block, kind = open_block.assemble(), open_block.block["type"]
            if block and (open_block.finished or (keep_unfinished_text and kind == "text")):
                if kind != "text" or (block.get("text") or "").strip():
                    content.append(block)
            elif reason in ("end_turn", "tool_use"):
                reason = CUT_OFF
        while content and is_thinking(content[-1]):
            content.pop()
        details = self._ending.get("stop_details") or {}
        return Reply(self._model, content, reason, details, spend_of(self._model, self._usage))
