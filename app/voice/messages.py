"""What a client and its child processes agree on. The recogniser speaks in lines of JSON."""

from msgspec import Struct

RATE = 16_000
"""Samples a second. Audio is mono, 16-bit and little-endian."""
NO_LIBRARY = 127
"""The exit status of a recorder that is not installed."""


class Begin(Struct, frozen=True, tag=True):
    recording: int
    language: str
    directory: str
    context: str
    """Text whose code words are likely to be spoken next."""


class Audio(Struct, frozen=True, tag=True):
    recording: int
    samples: bytes


class End(Struct, frozen=True, tag=True):
    recording: int


class Discard(Struct, frozen=True, tag=True):
    recording: int


Order = Begin | Audio | End | Discard


class Heard(Struct, frozen=True):
    recording: int
    text: str
    """All of it so far."""
    quiet_seconds: float
    is_final: bool
