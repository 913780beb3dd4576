"""Framing: one JSON object a line, after a handshake."""

import json
from collections.abc import Iterator
from typing import Any, Union

import msgspec
from msgspec import Raw, Struct

from roost.app.config.encoding import well_formed
from roost.app.config.errors import RoostError
from roost.app.config.files import MIB

LONGEST_LINE = 256 * MIB
_encoder = msgspec.json.Encoder()


class Disconnected(RoostError):
    def __init__(self, words: str = "Lost the connection to Roost's background service.") -> None:
        super().__init__(words)


class Call(Struct):
    id: int
    request: Raw


class Result(Struct, tag="result", omit_defaults=True):
    id: int
    value: Raw
    error: str | None = None

    def unwrap(self, expected: Any) -> Any:
        if self.error is not None:
            raise RoostError(self.error)
        return msgspec.json.decode(self.value, type=expected)


class Push(Struct, tag="push"):
    session: str
    event: Raw


frames: msgspec.json.Decoder[Result | Push] = msgspec.json.Decoder(Result | Push)


def raw(value: object) -> Raw:
    return Raw(encoded(value))


def line(value: object) -> bytes:
    return encoded(value) + b"\n"


def encoded(value: object) -> bytes:
    """Any text may quote a file's name, and that need not be valid UTF-8."""
    try:
        return _encoder.encode(value)
    except UnicodeEncodeError:
        plain = msgspec.to_builtins(value, enc_hook=msgspec.json.decode)
        return well_formed(json.dumps(plain, ensure_ascii=False, separators=(",", ":"))).encode()


def union_of(base: type[Struct]) -> Any:
    """Every tagged descendant of `base`, so that defining a message is registering it."""

    def tagged(parent: type[Struct]) -> Iterator[type[Struct]]:
        for child in parent.__subclasses__():
            if child.__struct_config__.tag:
                yield child
            yield from tagged(child)

    return Union[tuple(tagged(base))]  # noqa: UP007
