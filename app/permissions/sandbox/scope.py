"""Which commands are confined."""

import sys

from roost.app.config.sandbox import Sandbox
from roost.app.permissions.effects import Runs
from roost.app.permissions.patterns import matches_words
from roost.app.permissions.sandbox import bubblewrap, seatbelt
from roost.app.permissions.shell.syntax import Command

IS_MAC = sys.platform == "darwin"


def obstacle() -> str:
    """Why commands cannot be confined on this machine. Empty if they can."""
    return seatbelt.obstacle() if IS_MAC else bubblewrap.obstacle()


def confines(sandbox: Sandbox, effect: Runs) -> bool:
    if not sandbox.enabled or obstacle():
        return False
    if effect.wants_out and sandbox.allow_unsandboxed_commands:
        return False

    def is_excluded(command: Command) -> bool:
        return any(
            matches_words(pattern, str(command)) or pattern == command.values[0]
            for pattern in sandbox.excluded_commands
            if command.words
        )

    script = effect.script
    is_known = script.is_parsed and script.is_plain and script.commands
    return not (is_known and all(map(is_excluded, script.commands)))
