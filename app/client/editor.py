"""Handing a file to the user's own editor."""

import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

_USUAL = ("editor", "nano", "vi")
_NOT_FOUND = 127
# These return at once unless they are told to wait.
_WINDOWED = {"code", "code-insiders", "codium", "cursor", "subl", "zed"}


def run_editor(path: Path, env: Mapping[str, str]) -> str | None:
    """Returns when the editor does, with what went wrong. The caller has given up the terminal."""
    installed = (name for name in _USUAL if shutil.which(name, path=env.get("PATH")))
    if not (editor := env.get("VISUAL") or env.get("EDITOR") or next(installed, None)):
        return "No editor was found. Set VISUAL or EDITOR."
    if Path(editor).name in _WINDOWED:
        editor += " --wait"
    with (
        subprocess.Popen(f"{editor} {shlex.quote(str(path))}", shell=True, env=env) as process,
        _ignoring_interrupts(),
    ):
        status = process.wait()
    if status == _NOT_FOUND:
        return f"The editor ({editor}) was not found."
    return f"The editor ({editor}) ended with status {status}." if status else None


@contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    """Ctrl+C is meant for the editor, but the terminal sends it to Roost as well."""
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
