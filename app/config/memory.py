"""Whether memory is running out, on the machine or under a container's or a service's limit."""

from contextlib import suppress
from pathlib import Path

import psutil

_LEAST_FREE = 0.05


def is_memory_low() -> bool:
    memory = psutil.virtual_memory()
    return memory.available < memory.total * _LEAST_FREE or is_near_cgroup_limit(Path("/"))


def is_near_cgroup_limit(root: Path) -> bool:
    """Any cgroup (version 2) above this process may set the limit."""
    with suppress(OSError):
        own = Path((root / "proc/self/cgroup").read_text().rpartition("0::")[2].strip())
        groups = (root / f"sys/fs/cgroup/{group}" for group in (own, *own.parents))
        return any(map(_is_nearly_full, groups))
    return False


def _is_nearly_full(group: Path) -> bool:
    # With no limit the file is missing, or says `max`.
    with suppress(OSError, ValueError, KeyError):
        limit, used = (int((group / f"memory.{name}").read_text()) for name in ("max", "current"))
        kinds = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
        cached = int(kinds["active_file"]) + int(kinds["inactive_file"])
        return limit - used + cached < limit * _LEAST_FREE
    return False
