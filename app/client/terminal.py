"""Speaking to the terminal itself: its title, notifications, progress mark and clipboard."""

import base64
from collections.abc import Callable, Mapping

from roost.app.client.clipboard import copy_locally
from roost.app.client.preferences import Preferences
from roost.app.config.env import switch
from roost.app.protocol.text import printable

_BELL = "\a"
_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"
_LONGEST_TEXT = 200


def terminal_of(env: Mapping[str, str]) -> str:
    """Which terminal this is, from the traces that reach through tmux and SSH. Empty if unknown."""
    program, term = env.get("TERM_PROGRAM", "").lower(), env.get("TERM", "")
    traces = {
        "vscode": program == "vscode",
        "zed": program == "zed",
        "iterm2": program == "iterm.app" or env.get("LC_TERMINAL") == "iTerm2",
        "ghostty": "ghostty" in program + term or "GHOSTTY_RESOURCES_DIR" in env,
        "kitty": "kitty" in term or "KITTY_WINDOW_ID" in env,
        "wezterm": program == "wezterm" or "WEZTERM_PANE" in env,
        "alacritty": "alacritty" in term or "ALACRITTY_WINDOW_ID" in env,
        "windows": "WT_SESSION" in env,
    }
    return next((name for name, is_present in traces.items() if is_present), "")


class Terminal:
    def __init__(self, preferences: Preferences, write: Callable[[str], None]) -> None:
        self._preferences = preferences
        self._write = write
        self._title = self._wanted_title = ""
        self._is_busy = False

    @property
    def _env(self) -> Mapping[str, str]:
        return self._preferences.settings.env

    def set_title(self, title: str) -> None:
        self._wanted_title = title = _one_line(title)
        if title != self._title and not switch(self._env, "CLAUDE_CODE_DISABLE_TERMINAL_TITLE"):
            self._write((_SAVE_TITLE if not self._title else "") + f"\x1b]0;{title}\a")
            self._title = title

    def set_busy(self, is_busy: bool) -> None:
        """Other terminals would show this sequence as a notification."""
        is_busy &= self._preferences.settings.values.terminal_progress_bar_enabled
        if is_busy != self._is_busy and self._shows_progress():
            self._is_busy = is_busy
            self._write(self._past_tmux(f"\x1b]9;4;{3 if is_busy else 0};\a"))

    def notify(self, title: str, text: str) -> None:
        channel: str = self._preferences.settings.values.preferred_notif_channel
        if channel == "notifications_disabled":
            return
        title, text = _one_line(title).replace(";", ","), _one_line(text)
        if is_automatic := channel == "auto":
            channel = terminal_of(self._env)
        notice = {
            "iterm2": f"\x1b]9;{title}: {text}\a",
            "ghostty": f"\x1b]777;notify;{title};{text}\a",
            "kitty": f"\x1b]99;i=roost:d=0;{title}\x1b\\\x1b]99;i=roost:p=body;{text}\x1b\\",
        }.get(channel.removesuffix("_with_bell"), "")
        # By default tmux drops the notice, but it marks the window that rang.
        rings = not notice or channel.endswith("bell") or (is_automatic and "TMUX" in self._env)
        self._write(self._past_tmux(notice) + (_BELL if rings else ""))

    def send(self, sequence: str) -> None:
        """A hook's title or notification, which the worker has checked."""
        self._write(sequence if sequence == _BELL else self._past_tmux(sequence))

    async def copy(self, text: str) -> str:
        """Copy to the clipboard of the machine that the user sits at, and say by which route."""
        routes, is_done = await copy_locally(text, self._env)
        if not is_done:
            encoded = base64.b64encode(text.encode(errors="replace")).decode()
            self._write(f"\x1b]52;c;{encoded}\a")
            routes.append("the terminal's clipboard (OSC 52)")
        return f"Copied to {' and '.join(routes)}."

    def restore(self) -> None:
        """Leave the terminal as it was found."""
        self.set_busy(False)
        if self._title:
            self._write(f"\x1b]0;\a{_RESTORE_TITLE}")
            self._title = ""

    def resume(self) -> None:
        """Take the title back after a `restore`."""
        self.set_title(self._wanted_title)

    def _shows_progress(self) -> bool:
        terminal = terminal_of(self._env)
        version = self._env.get("LC_TERMINAL_VERSION", "").split(".")[:2]
        is_recent = [int(part) for part in version if part.isdecimal()] >= [3, 6]
        return terminal in ("ghostty", "windows") or (terminal == "iterm2" and is_recent)

    def _past_tmux(self, sequence: str) -> str:
        if sequence and "TMUX" in self._env:
            return "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + "\x1b\\"
        return sequence


def _one_line(text: str) -> str:
    return printable(" ".join(text[: _LONGEST_TEXT * 4].split()))[:_LONGEST_TEXT]
