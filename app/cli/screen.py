"""What the commands that open a front end have in common."""

import gc
import os
import sys
from argparse import Namespace
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from roost.app.config.errors import RoostError
from roost.app.config.imports import long_lived_objects
from roost.app.config.launch import Launch
from roost.app.config.line_mode import line_manner
from roost.app.config.runtime import Runtime

if TYPE_CHECKING:
    from roost.app.client.opening import Opening


class Screen(Protocol):
    def run_to_end(self) -> int: ...


def prepare_screen(launch: Launch, for_scripts: str) -> AbstractContextManager[object]:
    """Load the front end inside this block."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise RoostError(f"The desktop needs a terminal. In a script or a pipe, use {for_scripts}.")
    from roost.app.protocol.service import ensure_service

    # The service starts while Textual loads.
    ensure_service(Runtime(launch.paths))
    # Textual reads this on import. It holds each paint back by one or two of these frames.
    os.environ.setdefault("TEXTUAL_FPS", "10000")
    # A frame makes thousands of objects. At the default of 700, collecting is a tenth of drawing.
    gc.set_threshold(10_000)
    return long_lived_objects()


def front_end(
    launch: Launch, options: Namespace, opening: "Opening", prompt: str | None = None
) -> Screen:
    if manner := line_manner(launch, has_flag=options.ax_screen_reader):
        from roost.app.line.app import LineMode

        return LineMode(launch, manner, opening, prompt)
    from roost.app.desktop.app import Desktop

    return Desktop(launch, opening, prompt)


def show(screen: Screen, options: Namespace) -> int:
    from roost.app.client.login import TourWanted

    try:
        return screen.run_to_end()
    except TourWanted:
        from roost.app.cli import tour

        return tour.main(["--ax-screen-reader"] * options.ax_screen_reader)
