"""What each terminal needs before it can tell shift+enter from enter."""

import re
import sys
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from roost.app.client.terminal import terminal_of
from roost.app.config.errors import RoostError
from roost.app.config.paths import Paths

# Each sends a line feed, which is ctrl+j here and plain enter to a shell.
_VSCODE = """\
  {
    "key": "shift+enter",
    "command": "workbench.action.terminal.sendSequence",
    "args": { "text": "\\n" },
    "when": "terminalFocus"
  }"""
_ZED = '  { "context": "Terminal", "bindings": { "shift-enter": ["terminal::SendText", "\\n"] } }'
_ALACRITTY = '[[keyboard.bindings]]\nkey = "Return"\nmods = "Shift"\nchars = "\\n"'
_TMUX = """\
set -s extended-keys on
set -as terminal-features 'xterm*:extkeys'
bind -n S-Enter send-keys C-j"""
_HAS_IT = re.compile(rb'(?is)shift[+-]enter[^}]*terminal|S-Enter|"(Return|Enter)"[^}\[]*"Shift"')
_COMMENTS = rb"(?:\s|//[^\n]*\n|/\*.*?\*/|\xef\xbb\xbf)*+"
_LIST_START = re.compile(_COMMENTS + rb"\[(?=(" + _COMMENTS + rb"\])?)", re.DOTALL)
_ALWAYS = "ctrl+j, or \\ then enter, starts a new line in any terminal."


class Patch(NamedTuple):
    path: Path
    addition: str
    then: str = "It applies at once."

    def applied_to(self, before: bytes) -> bytes:
        """The rest of the file stays byte for byte, comments included."""
        ending = b"\r\n" if b"\r\n" in before else b"\n"
        addition = self.addition.encode().replace(b"\n", ending)
        if self.path.suffix == ".json":
            if re.fullmatch(_COMMENTS, before + ending, re.DOTALL):
                before += (ending if before else b"") + b"[" + ending + b"]" + ending
            if not (start := _LIST_START.match(before)):
                raise RoostError(f"{self.path} does not hold a list, so it was left alone.")
            comma = b"" if start[1] else b","
            return start[0] + ending + addition + comma + before[start.end() :]
        after = before + (ending if before else b"") + addition + ending
        if self.path.suffix == ".toml":
            try:
                tomllib.loads(after.decode("utf-8-sig"))
            except ValueError as error:
                raise RoostError(f"{self.path} was left alone. Add it by hand: {error}") from None
        return after


def patch_for(env: Mapping[str, str], paths: Paths) -> Patch | None:
    return next((patch for patch in _patches(env, paths) if not _is_set_up(patch.path)), None)


def advice_for(env: Mapping[str, str], paths: Paths) -> str:
    """For when there is nothing to change."""
    if done := [paths.shorten(patch.path) for patch in _patches(env, paths)]:
        return f"shift+enter is already bound in {' and '.join(done)}."
    if terminal_of(env) in ("iterm2", "ghostty", "kitty", "wezterm"):
        return "shift+enter already works in this terminal."
    if _is_remote(env):
        return f"Run /terminal-setup on the machine where the terminal is. {_ALWAYS}"
    return f"Roost knows of no setting for this terminal. {_ALWAYS}"


def _patches(env: Mapping[str, str], paths: Paths) -> Iterator[Patch]:
    config = Path(env.get("XDG_CONFIG_HOME") or paths.home / ".config")
    if "TMUX" in env:
        tidy = config / "tmux/tmux.conf"
        file = tidy if tidy.exists() else paths.home / ".tmux.conf"
        yield Patch(file, _TMUX, f"Run `tmux source-file {paths.shorten(file)}` and attach again.")
    match "" if _is_remote(env) else terminal_of(env):
        case "vscode":
            apps = (
                paths.home / "Library/Application Support" if sys.platform == "darwin" else config
            )
            program = env.get("VSCODE_GIT_ASKPASS_MAIN", "").lower()
            forks = (name for name in ("Cursor", "Windsurf", "VSCodium") if name.lower() in program)
            yield Patch(apps / next(forks, "Code") / "User/keybindings.json", _VSCODE)
        case "zed":
            yield Patch(config / "zed/keymap.json", _ZED)
        case "alacritty":
            yield Patch(config / "alacritty/alacritty.toml", _ALACRITTY)


def _is_remote(env: Mapping[str, str]) -> bool:
    is_editor_server = "-server/" in env.get("VSCODE_GIT_ASKPASS_MAIN", "")
    return is_editor_server or "SSH_CONNECTION" in env or "WSL_DISTRO_NAME" in env


def _is_set_up(path: Path) -> bool:
    return path.is_file() and bool(_HAS_IT.search(path.read_bytes()))
