"""The clipboards that a program can reach without the terminal's help."""

import asyncio
import subprocess
from collections.abc import Mapping
from contextlib import suppress

_SECONDS = 2


async def copy_locally(text: str, env: Mapping[str, str]) -> tuple[list[str], bool]:
    """Where the text went, and whether that includes the user's own clipboard."""
    is_remote = any(env.get(name) for name in ("SSH_CONNECTION", "SSH_TTY"))
    is_done = not is_remote and await asyncio.to_thread(_to_system, text)
    routes = ["the clipboard"] if is_done else []
    if "TMUX" in env and await asyncio.to_thread(_to_tmux, text, env):
        routes.append("tmux's buffer")
    return routes, is_done


def _to_system(text: str) -> bool:
    import pyperclip

    with suppress(pyperclip.PyperclipException, OSError, UnicodeError):
        pyperclip.copy(text)
        return True
    return False


def _to_tmux(text: str, env: Mapping[str, str]) -> bool:
    # With -w, tmux passes it on to the outer terminal, as it will not for a program's OSC 52.
    command, data = ["tmux", "load-buffer", "-w", "-"], text.encode(errors="replace")
    with suppress(OSError, subprocess.SubprocessError):
        subprocess.run(
            command, input=data, env=env, capture_output=True, timeout=_SECONDS, check=True
        )
        return True
    return False
