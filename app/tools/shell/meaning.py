"""What a command's form says about how to treat it."""

import re

from roost.app.permissions.shell import Script

_ONE_MEANS_NO = {"grep", "rg", "egrep", "fgrep", "find", "diff", "test", "["}
_SHOW_ALL = {"cat", "nl", "bat", "batcat"}
_SEARCH = {"grep", "egrep", "fgrep", "rg"}


def is_success(script: Script, status: int) -> bool:
    """For some programs, exit code 1 is an answer rather than a failure."""
    if status != 1 or not (last := script.last):
        return status == 0
    is_git_query = last.program == "git" and last.values[1:2] in (("diff",), ("grep",))
    return last.program in _ONE_MEANS_NO or is_git_query


def may_outlast_timeout(script: Script) -> bool:
    """A sleep is pointless in the background, and git would hold its locks there."""
    programs = [command.program for command in script.commands]
    return script.is_parsed and programs[:1] != ["sleep"] and "git" not in programs


def file_shown(script: Script) -> tuple[str, bool] | None:
    """The one file that the command only displays, and whether it displays all of it."""
    if not script.is_plain or len(script.commands) != 1 or ">" in script.text:
        return None
    command = script.commands[0]
    if None in command.values:
        return None
    arguments = [value for value in command.values[1:] if value]
    operands = [a for a in arguments if not a.startswith("-") and not a.lstrip("+").isdecimal()]
    if command.program in _SHOW_ALL | {"head", "tail"} and len(operands) == 1:
        return operands[0], command.program in _SHOW_ALL and len(arguments) == 1
    if command.program in _SEARCH and len(operands) == 2:
        return operands[1], False
    if command.program == "sed" and re.fullmatch(r"-n \d+(,\d+)?p", " ".join(arguments[:-1])):
        return arguments[-1], False
    return None
