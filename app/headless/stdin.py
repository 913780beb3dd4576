"""`--input-format stream-json`: stdin, read as it comes."""

import os
import sys
from codecs import BOM_UTF8
from collections import deque
from typing import Annotated, Any, Literal
from uuid import uuid4

import msgspec
from msgspec import Meta, Struct, field

from roost.app.config.files import MIB
from roost.app.config.units import size_label
from roost.app.protocol.records import Block, Envelope

_LONGEST_LINE = 32 * MIB


class _Source(Struct):
    type: str


class _Block(Struct):
    type: Literal["text", "image", "document"]
    text: str = ""


class _Encoded(Struct):
    media_type: Annotated[str, Meta(min_length=1)]
    data: bytes


class Content(Struct):
    content: str | list[Block]
    role: Literal["user"] = "user"

    def __post_init__(self) -> None:
        """The log keeps a prompt for good, so a block that could never be sent is refused now."""
        for block in () if isinstance(self.content, str) else self.content:
            if msgspec.convert(block, _Block).type in ("image", "document"):
                source = block.get("source")
                if msgspec.convert(source, _Source).type == "base64":
                    msgspec.convert(source, _Encoded)


class Message(Struct, tag="user"):
    message: Content
    uuid: str | None = None
    starts_turn: bool = field(default=True, name="shouldQuery")
    is_verbatim: bool = field(default=False, name="client_composed")

    def __post_init__(self) -> None:
        self.uuid = self.uuid or str(uuid4())

    @property
    def text(self) -> str:
        if isinstance(content := self.message.content, str):
            return content
        texts = [block["text"] for block in self._blocks if block["type"] == "text"]
        return "\n\n".join(texts or (f"[{block['type']}]" for block in self._blocks))

    @property
    def envelope(self) -> Envelope:
        has_media = any(block["type"] != "text" for block in self._blocks)
        return Envelope(self.uuid or "", self.is_verbatim, self._blocks if has_media else [])

    @property
    def _blocks(self) -> list[Block]:
        """Without what the API would refuse: empty text, and cache marks beyond Roost's own."""
        return [
            {key: value for key, value in block.items() if key != "cache_control"}
            for block in ([] if isinstance(self.message.content, str) else self.message.content)
            if block["type"] != "text" or block.get("text", "").strip()
        ]


class ControlRequest(Struct, tag="control_request"):
    request_id: str
    request: dict[str, Any]


class Response(Struct):
    subtype: Literal["success", "error"]
    request_id: str
    response: dict[str, Any] | None = None
    error: str = ""


class ControlResponse(Struct, tag="control_response"):
    response: Response


class ControlCancel(Struct, tag="control_cancel_request"):
    request_id: str


class KeepAlive(Struct, tag="keep_alive"):
    pass


class End(Struct):
    fault: str = ""
    """Why the input is over early. Later messages may depend on a bad one, so none is read."""


Line = Message | ControlRequest | ControlResponse | ControlCancel | KeepAlive


class Stdin:
    def __init__(self) -> None:
        self.lines: deque[Line | End] = deque() if sys.stdin else deque([End()])
        self.is_open = bool(sys.stdin)
        self._decoder: msgspec.json.Decoder[Line] = msgspec.json.Decoder(Line)
        self._rest = bytearray()
        self._count = 0

    def fileno(self) -> int:
        return sys.stdin.fileno()

    def read(self) -> None:
        """Take what has arrived. It does not block if `select` has just said so."""
        data = os.read(self.fileno(), MIB)
        *ends, start = (data or b"\n").split(b"\n")
        for end in ends:
            self._take(self._rest + end)
            self._rest.clear()
        self._rest += start
        if len(self._rest) > _LONGEST_LINE:
            self._take(self._rest)
        elif not data:
            self._end()

    def _take(self, line: bytearray) -> None:
        self._count += 1
        if len(line) > _LONGEST_LINE:
            self._end(
                f"Line {self._count} of stdin is over the limit of {size_label(_LONGEST_LINE)}."
            )
        elif self.is_open and (line := line.removeprefix(BOM_UTF8).strip()):
            try:
                self.lines.append(self._decoder.decode(line))
            except (ValueError, RecursionError) as error:
                self._end(f"Line {self._count} of stdin is not a stream-json message: {error}")

    def _end(self, fault: str = "") -> None:
        if self.is_open:
            self.is_open = False
            self.lines.append(End(fault))
