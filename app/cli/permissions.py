"""`roost permissions check`."""

import sys
from pathlib import Path
from typing import Any

from roost.app.cli.flags import permissions, settings
from roost.app.cli.parser import Parser
from roost.app.cli.shell import launch_here
from roost.app.config.errors import RoostError
from roost.app.config.launch import Flags, Launch
from roost.app.config.modes import default_mode, objection_to
from roost.app.config.settings import SettingsFiles
from roost.app.permissions import effects
from roost.app.permissions.assembly import assemble, warnings_about
from roost.app.permissions.shell import parse
from roost.app.protocol.text import printable

_TOOLS = (
    "Bash",
    "Monitor",
    "Read",
    "Grep",
    "Glob",
    "Edit",
    "Write",
    "NotebookEdit",
    "WebFetch",
    "Agent",
)
_STATUS = {"allow": 0, "ask": 3, "classify": 3, "deny": 4}


def main(arguments: list[str]) -> int:
    parser = Parser(
        "roost permissions",
        description="Say what a session started here would do with a call, and why. It runs "
        "nothing, not even hooks. The status is 0 for allow, 3 for ask or classify, 4 for deny.",
        epilog="example:\n  roost permissions check Bash 'git push -f'",
    )
    parser.add_argument("action", choices=("check",))
    parser.add_argument("tool", help="such as Bash, Read, Edit, WebFetch or mcp__server__tool")
    parser.add_argument("subject", nargs="?", default="", help="its command, path, URL or name")
    permissions.add(parser)
    settings.add(parser)
    options = parser.parse_args(arguments)
    fields: dict[str, Any] = permissions.read(options) | settings.read(options)
    launch = launch_here(Flags(**fields), interactive=False)
    current = SettingsFiles(launch).current()
    mode = launch.flags.permission_mode or default_mode(current.values)
    if launch.flags.permission_mode and (objection := objection_to(mode, launch, current.values)):
        raise RoostError(objection)
    for warning in warnings_about(current):
        print(printable(warning), file=sys.stderr)
    tool = options.tool
    policy = assemble(launch, current, mode, Path.cwd())
    verdict = policy.decide(tool, _effect(tool, options.subject, launch))
    print(printable(f"{verdict.behavior}: {verdict.reason}"))
    return _STATUS[verdict.behavior]


def _effect(tool: str, subject: str, launch: Launch) -> effects.Effect:
    if tool.startswith("mcp__") or tool in ("WebSearch", "Skill"):
        return effects.Uses(subject)
    if tool not in _TOOLS:
        raise RoostError(f"Name one of {', '.join(_TOOLS)}, WebSearch, Skill or an MCP tool.")
    if not subject:
        raise RoostError(f"Give the command, path, URL or name to check after {tool}.")
    if tool in ("Bash", "Monitor"):
        return effects.Runs(parse(subject), Path.cwd())
    if tool in ("WebFetch", "Agent"):
        return effects.Fetches(subject) if tool == "WebFetch" else effects.Delegates(subject)
    kind = effects.Reads if tool in ("Read", "Grep", "Glob") else effects.Writes
    return kind.at(launch.paths.expand(subject, Path.cwd()))
