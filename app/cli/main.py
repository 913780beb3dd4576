"""The entry point. Everything else is imported on use, because imports are the start-up time."""

import gc
import importlib
import io
import os
import sys

from roost.app.cli.unsupported import COMMANDS, refusal
from roost.app.config.errors import RoostError
from roost.app.config.imports import long_lived_objects
from roost.app.config.postponing import postpone_imports

# Each is a module here with a `main(arguments)`.
SUBCOMMANDS = {
    "agents": "list every session; with --json, for a script",
    "attach": "open a session in this terminal",
    "logs": "print a session's recent output",
    "stop": "stop a session (also `kill`)",
    "respawn": "restart a session",
    "inbox": "print every question that a session is waiting on",
    "answer": "answer one of them",
    "attempts": "compare the attempts at one task",
    "diff": "print all that a session has changed",
    "land": "check sessions' work and put it on the base branch",
    "usage": "print spending by day, project and model",
    "ps": "print sessions' processes, ports, CPU and memory",
    "rm": "delete a session",
    "restore": "bring back a deleted session",
    "purge": "erase all that Roost has stored about a project",
    "host": "add, list or remove other machines that run sessions",
    "remote-control": "serve the desktop to a browser",
    "daemon": "show, run or stop the background service",
    "tour": "try Roost on a throw-away project; it needs no key",
    "trust": "trust a folder's settings without the dialog",
    "permissions": "check what would happen to a call, and why",
    "mcp": "add, check and sign in to MCP servers, or be one",
    "plugin": "install, manage and write plugins (also `plugins`)",
    "import": "copy Codex's or Gemini CLI's configuration",
    "auto-mode": "show, review or reset auto mode's rules",
    "doctor": "check the set-up, and say how to fix it",
    "auth": "show or forget the credentials",
    "update": "print the command that updates Roost (also `install`)",
    "completion": "print tab completion for bash, zsh or fish",
}
_ALIASES = {"install": "update", "upgrade": "update", "kill": "stop", "plugins": "plugin"}
_SKIPS = ("--dangerously-skip-permissions", "--allow-dangerously-skip-permissions")


def module_of(command: str | None) -> str:
    return f"{__package__}.{command or 'session'}".replace("-", "_")


def command_in(arguments: list[str]) -> tuple[str | None, list[str]]:
    """The command, or None for a session, and what is left for it."""
    first, rest = "".join(arguments[:1]), arguments[1:]
    if [first, *rest[:1]] == ["project", "purge"]:
        return "purge", rest[1:]
    if (name := _ALIASES.get(first, first)) in SUBCOMMANDS:
        return name, rest
    # People keep these in an alias, which must not turn a command into an unguarded prompt.
    if first in _SKIPS and rest:
        command, left = command_in(rest)
        if command == "agents" and "--json" not in left:
            return command, [first, *left]
        if command:
            return command, left
    return None, arguments


def _check_prompt(first: str) -> None:
    if first in COMMANDS:
        raise RoostError(refusal(first, COMMANDS[first]))
    if first.isalpha() and first.islower():
        from roost.app.cli.parser import nearest

        if meant := nearest(first, SUBCOMMANDS):
            raise RoostError(f"Did you mean roost {meant}? For a prompt, use: roost -- {first}")


def _run() -> int:
    try:
        name, arguments = command_in(sys.argv[1:])
        if not name:
            _check_prompt(next((word for word in arguments if word not in _SKIPS), ""))
        with long_lived_objects():
            command = importlib.import_module(module_of(name))
        return int(command.main(arguments) or 0)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python would try to flush again on the way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (RoostError, OSError) as error:
        from roost.app.protocol.text import printable

        print(f"roost: {printable(str(error))}", file=sys.stderr)
        return 1


def _speak_utf8() -> None:
    """The worker does, and the two must mean the same bytes by a path."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")


def main() -> None:
    _speak_utf8()
    postpone_imports()
    status = _run()
    gc.freeze()  # Or Python would search the whole heap for cycles on its way out.
    sys.exit(status)
