"""`--tmux`: the same command, run again in a tmux session named after its worktree."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from argparse import Namespace
from pathlib import Path
from typing import NoReturn

import msgspec

from roost.app.cli.flags.worktrees import ALREADY_IN_TMUX
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.paths import short_hash
from roost.app.config.trust import trust_root

_FLAGS = ("--tmux", "--tmux=classic")
_SET_BY_TMUX = ("TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE")


class _Job(msgspec.Struct):
    """What the pane runs. It goes through a pipe, since `ps` shows a command line to everyone."""

    launch: Launch
    command: list[bytes]


def run_in_tmux(launch: Launch, options: Namespace, arguments: list[str]) -> NoReturn:
    if not (tmux := shutil.which("tmux")):
        raise RoostError("--tmux needs tmux, which is not on PATH.")
    root = trust_root(Path(launch.directory))
    label = options.worktree or os.urandom(2).hex()
    name = re.sub(r"[^\w-]+", "-", f"{root.name}-{label}-{short_hash(str(root))[:4]}")
    if subprocess.run([tmux, "has-session", "-t", f"={name}"], capture_output=True).returncode:
        kept = (ALREADY_IN_TMUX if part in _FLAGS else part for part in arguments)
        _start(tmux, name, _Job(launch, [os.fsencode(part) for part in (sys.argv[0], *kept)]))
    if "TMUX" in launch.env:
        os.execv(tmux, [tmux, "switch-client", "-t", f"={name}"])
    is_native = options.tmux != "classic" and launch.env.get("TERM_PROGRAM") == "iTerm.app"
    os.execv(tmux, [tmux, *(["-CC"] if is_native else []), "attach-session", "-t", f"={name}"])


def _start(tmux: str, name: str, job: _Job) -> None:
    with tempfile.TemporaryDirectory(prefix="roost-") as folder:
        os.mkfifo(pipe := Path(folder, "job"))
        pane = (sys.executable, "-I", "-Xutf8", "-m", __name__, str(pipe))
        started = subprocess.run(
            [tmux, "new-session", "-d", "-s", name, *pane], capture_output=True, text=True
        )
        if started.returncode:
            raise RoostError(f"tmux could not start a session: {started.stderr.strip()}")
        pipe.write_bytes(msgspec.json.encode(job))


def _run_in_pane(pipe: Path) -> None:
    """With the environment of the command, not the one that the tmux server once started with."""
    job = msgspec.json.decode(pipe.read_bytes(), type=_Job)
    env = {name: value for name, value in job.launch.env.items() if name not in _SET_BY_TMUX}
    env |= {name: os.environ[name] for name in _SET_BY_TMUX if name in os.environ}
    command = [os.fsencode(sys.executable), *job.command]
    if subprocess.call(command, cwd=job.launch.directory, env=env, umask=job.launch.umask) == 1:
        input("Press Enter to close.")


if __name__ == "__main__":
    _run_in_pane(Path(sys.argv[1]))
