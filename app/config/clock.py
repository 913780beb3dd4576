"""Local time as a session's environment has it, which may not be the worker's."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from roost.app.config.files import Stamp, stamp

_LOCAL_TIME = Path("/etc/localtime")


def local_time(moment: float, env: Mapping[str, str]) -> datetime:
    return datetime.fromtimestamp(moment, _zone(env))


def _zone(env: Mapping[str, str]) -> tzinfo:
    if name := env.get("TZ", "").removeprefix(":"):
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(name)
    return _machines_zone(stamp(_LOCAL_TIME))


@lru_cache(maxsize=1)
def _machines_zone(_version: Stamp | None) -> tzinfo:
    # A fixed offset would be wrong after the clocks change.
    with suppress(OSError, ValueError), _LOCAL_TIME.open("rb") as file:
        return ZoneInfo.from_file(file)
    return UTC
