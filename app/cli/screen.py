"""What the commands that open a front end have in common."""

import gc
import os
from argparse import Namespace
from contextlib import AbstractContextManager, closing, suppress
from typing import TYPE_CHECKING

from roost.app.client.destinations import TourWanted
from roost.app.config.errors import RoostError
from roost.app.config.imports import long_lived_objects
from roost.app.config.launch import Launch
from roost.app.config.line_mode import Manner, line_manner
from roost.app.config.postponing import do_without_tls
from roost.app.config.runtime import Runtime
from roost.app.protocol.link import Link
from roost.app.protocol.requests import Expect, Target

if TYPE_CHECKING:
    from roost.app.client.opening import Opening

_ANNOUNCING_SECONDS = 2


def require_terminal(for_scripts: str) -> None:
    if not (os.isatty(0) and os.isatty(2)):
        raise RoostError(f"The desktop needs a terminal. In a script or a pipe, use {for_scripts}.")


def loading_screen(launch: Launch) -> AbstractContextManager[object]:
    """Load the front end inside this block."""
    from roost.app.protocol.service import ensure_service

    # The service starts while Textual loads.
    ensure_service(Runtime(launch.paths))
    # Textual reads this on import. It holds each paint back by one or two of these frames.
    os.environ.setdefault("TEXTUAL_FPS", "10000")
    # A frame makes thousands of objects. At the default of 700, collecting is a tenth of drawing.
    # Lines that leave a cache are old and in cycles, so the older generations must not wait long.
    gc.set_threshold(10_000, 1, 0)
    do_without_tls()
    return long_lived_objects()


def show(launch: Launch, options: Namespace, opening: "Opening", prompt: str | None = None) -> int:
    try:
        if manner := line_manner(launch, has_flag=options.ax_screen_reader):
            return _line_mode(launch, manner, opening, prompt)
        return _desktop(launch, opening, prompt)
    except TourWanted:
        from roost.app.cli import tour

        return tour.main(["--ax-screen-reader"] if options.ax_screen_reader else [])


def _announce(launch: Launch, opening: "Opening") -> None:
    """Have a running worker read the conversation while the front end loads."""
    if launch.host or not (isinstance(opening, Target) and (opening.resume or opening.latest)):
        return
    # Whatever is wrong with the worker is dealt with when the session is opened.
    with suppress(OSError, RoostError):
        if link := Link.dial(Runtime(launch.paths), "status", _ANNOUNCING_SECONDS):
            with closing(link):
                link.send(Expect(launch, opening), _ANNOUNCING_SECONDS)


def _line_mode(launch: Launch, manner: Manner, opening: "Opening", prompt: str | None) -> int:
    _announce(launch, opening)
    with loading_screen(launch):
        from roost.app.line.app import LineMode

        screen = LineMode(launch, manner, opening, prompt)
    return screen.run_to_end()


def _desktop(launch: Launch, opening: "Opening", prompt: str | None) -> int:
    from roost.app.desktop.early_echo import echoing_early

    with echoing_early() as echo:
        _announce(launch, opening)
        with loading_screen(launch):
            from roost.app.desktop.app import Desktop

            screen = Desktop(launch, opening, prompt)
        screen.early_echo = echo
        return screen.run_to_end()
