"""What a shell command consists of, according to a real parser."""

from roost.app.permissions.shell.parser import parse
from roost.app.permissions.shell.syntax import Command, Script

__all__ = ["Command", "Script", "parse"]
