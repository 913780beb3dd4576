import asyncio
from collections.abc import Mapping
from typing import Any

from textual.app import App


async def copy(app: App[Any], text: str, env: Mapping[str, str]) -> str:
    """Copy to the clipboard of the machine that the user sits at, and say how it went."""
    import pyperclip

    if not env.get("SSH_CONNECTION"):
        try:
            await asyncio.to_thread(pyperclip.copy, text)
        except pyperclip.PyperclipException:
            pass
        else:
            return "Copied."
    app.copy_to_clipboard(text)
    return "Sent to the terminal's clipboard (OSC 52)."
