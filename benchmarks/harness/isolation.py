"""A place to run with no network, no other processes and a temp folder of its own."""

import os
import shutil
import subprocess
from pathlib import Path

_TEMP = Path("/tmp")
_ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", "LANG": "C.UTF-8"}
_UNSHARE = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
# A bind mount rather than a tmpfs, on which writing to disk would cost nothing.
_ENTER = """set -e
ip link set lo up
scratch=$1; shift
while [ "$1" != -- ]; do mount --bind "$1" "$scratch/${1#/tmp/}"; shift; done; shift
mount --rbind "$scratch" /tmp
exec "$@"
"""


def run_isolated(command, scratch, needed, **options):
    """`scratch` stands in for /tmp, where only the `needed` folders stay in sight."""
    kept = sorted({path.resolve() for path in needed if _TEMP in path.resolve().parents})
    for path in kept:
        (scratch / path.relative_to(_TEMP)).mkdir(parents=True, exist_ok=True)
    as_root = ["--map-root-user"] if os.geteuid() else []
    entering = [*_UNSHARE, *as_root, "sh", "-c", _ENTER, "sh", scratch, *kept, "--"]
    return subprocess.run([*entering, *command], env=_ENVIRONMENT, **options)


def obstacle(scratch):
    """Why nothing can be isolated here, if that is so."""
    if not shutil.which("unshare", path=_ENVIRONMENT["PATH"]):
        return "unshare is not installed"
    done = run_isolated(["true"], scratch, [], capture_output=True, text=True)
    return done.returncode and (done.stderr.strip() or "unshare failed")
