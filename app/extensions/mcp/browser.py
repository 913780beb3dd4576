"""Opening a page for the user."""

import asyncio
import sys
from contextlib import suppress
from subprocess import DEVNULL

from roost.app.config.launch import Launch


def is_web_address(url: str) -> bool:
    """Any other kind could start a program."""
    return url.lower().startswith(("http://", "https://"))


async def open_in_browser(url: str, launch: Launch) -> None:
    """In a child, since the choice of browser follows the environment. It may open nothing."""
    # With TERM set, a text browser would be tried.
    env = {name: value for name, value in launch.env.items() if name != "TERM"}
    with suppress(OSError, ValueError):
        if is_web_address(url):
            await asyncio.create_subprocess_exec(
                *(sys.executable, "-I", "-m", "webbrowser", url),
                stdin=DEVNULL,
                stdout=DEVNULL,
                stderr=DEVNULL,
                cwd="/",
                env=env,
                start_new_session=True,
            )
