"""Local time as a session's environment has it, which may not be the worker's."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError


def local_time(moment: float, env: Mapping[str, str]) -> datetime:
    return datetime.fromtimestamp(moment, _zone(env))


def _zone(env: Mapping[str, str]) -> tzinfo:
    if name := env.get("TZ", "").removeprefix(":"):
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(name)
    # A fixed offset would be wrong after the clocks change.
    with suppress(OSError, ValueError), open("/etc/localtime", "rb") as file:
        return ZoneInfo.from_file(file)
    return UTC
