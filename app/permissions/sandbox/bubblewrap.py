"""The sandbox on Linux."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from roost.app.permissions.sandbox.access import Access, Zones

_LAUNCHER = Path(__file__).with_name("launcher.py").resolve()
_ISOLATION = ("--unshare-all", "--cap-drop", "ALL")
_SHUT = ("--perms", "0000", "--tmpfs")
_SYSTEM = ("--dev", "/dev", "--proc", "/proc")
# A program in the project, or on a PATH that its settings give, must never stand in for bwrap.
_SYSTEM_PATH = "/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin"
NEEDS_TO_READ = (_LAUNCHER, Path(sys.base_prefix).resolve(), Path(sys.executable).resolve())


def program() -> str | None:
    return shutil.which("bwrap", path=_SYSTEM_PATH)


def obstacle() -> str:
    """Why commands cannot be confined here. Empty if they can."""
    if not (bwrap := program()):
        return "bubblewrap is not installed. Install the package of that name."
    if (machine := os.uname().machine) not in ("x86_64", "aarch64"):
        return f"it does not support {machine} processors."
    return _trial(bwrap)


@cache
def _trial(bwrap: str) -> str:
    command = [bwrap, *_ISOLATION, "--ro-bind", "/", "/", *_SYSTEM, *_SHUT, "/dev/shut"]
    trial = subprocess.run([*command, "/bin/sh", "-c", ":"], capture_output=True, text=True, env={})
    return f"bubblewrap cannot start here ({trial.stderr.strip()})." if trial.returncode else ""


def wrapper(zones: Zones, proxy: Path, *, unix_sockets: bool) -> list[str]:
    """What goes in front of a command. Later mounts cover earlier ones, so deep ones are last."""
    mounts: list[str] = []
    last: list[str] = []
    for path, access in sorted(zones.items(), key=lambda zone: len(zone[0].parts)):
        if access is not Access.HIDDEN:
            mounts += (
                "--bind-try" if access is Access.WRITE else "--ro-bind-try",
                *[str(path)] * 2,
            )
        elif path.is_dir():
            # Git would take the files of a folder that merely looks empty for deleted.
            is_shut = zones.get(path.parent) is Access.WRITE and not any(
                path in deeper.parents for deeper in zones
            )
            mounts += (*(_SHUT if is_shut else ("--tmpfs",)), str(path))
            last += ("--remount-ro", str(path))
        elif path.exists():
            mounts += ("--ro-bind", os.devnull, str(path))
    python = (str(NEEDS_TO_READ[2]), "-I", "-S", str(_LAUNCHER))
    return [
        *(program() or "", *_ISOLATION, *mounts, *_SYSTEM),
        *("--ro-bind", str(proxy), "/dev/roost-proxy", *last, "--"),
        *(*python, "open" if unix_sockets else "closed"),
    ]
