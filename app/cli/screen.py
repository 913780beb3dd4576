"""What the commands that open the desktop have in common."""

import os
import sys
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from roost.app.config.errors import RoostError
from roost.app.config.imports import long_lived_objects
from roost.app.config.launch import Launch
from roost.app.config.runtime import Runtime

if TYPE_CHECKING:
    from roost.app.desktop.app import Desktop


def prepare_screen(launch: Launch, for_scripts: str) -> AbstractContextManager[object]:
    """Import the desktop inside this block."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise RoostError(f"The desktop needs a terminal. In a script or a pipe, use {for_scripts}.")
    from roost.app.protocol.service import ensure_service

    # The service starts while Textual loads.
    ensure_service(Runtime(launch.paths))
    # Textual reads this on import. At its default of 60, a typed key can wait 17 ms for a frame.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    return long_lived_objects()


def show(desktop: "Desktop") -> int:
    from roost.app.client.login import TourWanted

    try:
        return desktop.run_to_end()
    except TourWanted:
        from roost.app.cli import tour

        return tour.main([])
