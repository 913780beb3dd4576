"""What sessions use up: money, and the machine."""

from msgspec import Struct

from roost.app.protocol.records import Record
from roost.app.protocol.requests import Request


class CapRaised(Record, tag="budget.raised"):
    """The user let this session spend more than `budget.sessionUsd`."""

    dollars: float | None
    """None for no limit."""


class ProcessUse(Struct, frozen=True, rename="camel"):
    pid: int
    command: str
    ports: tuple[int, ...]
    """The TCP ports that it listens on."""
    cpu_percent: float
    """Of one core."""
    memory_bytes: int


class Resources(Struct, frozen=True, rename="camel"):
    processes: tuple[ProcessUse, ...] = ()
    own_ports: tuple[int, int] | None = None
    """The first and last of its private block."""


class Measure(Request[dict[str, Resources]], tag="row.measure"):
    """What a row's commands are using now, by its id. It takes a moment, to sample the CPU."""

    row: str = ""
    """By default, every one that is loaded or running."""
