"""The tour's throw-away home. A process of its own clears it, however the tour's process ends."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from roost.app.cli.daemon import stop_service
from roost.app.config.paths import Paths
from roost.app.config.runtime import Runtime


@contextmanager
def throw_away_home() -> Iterator[Path]:
    """On leaving, waits until it and its service are gone."""
    home = tempfile.mkdtemp(prefix="roost-tour-")
    program = f"import sys, {__name__} as tour; tour.clear_at_end_of_input(sys.argv[1])"
    with subprocess.Popen(
        [sys.executable, "-P", "-c", program, str(folder := Path(home).resolve())],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        # Out of reach of Ctrl+C and of the terminal's closing.
        start_new_session=True,
    ):
        yield folder


def clear_at_end_of_input(home: str) -> None:
    sys.stdin.read()
    stop_service(runtime := Runtime(Paths({"HOME": home})))
    for folder in (runtime.folder, home):
        shutil.rmtree(folder, ignore_errors=True)
