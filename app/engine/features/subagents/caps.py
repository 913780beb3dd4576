"""How many subagents a session may have, counting those of its subagents."""

from collections.abc import Mapping

from roost.app.config.env import number
from roost.app.engine.session import Session
from roost.app.tools.errors import ToolError

_IN_ALL = "CLAUDE_CODE_MAX_SUBAGENTS_PER_SESSION"
_AT_ONCE = "CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS"


def may_nest(session: Session) -> bool:
    depth, above = 0, session.parent
    while above:
        depth, above = depth + 1, above.parent
    return depth < number(session.world.settings.env, "CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH", 1)


def check_total(started: int, env: Mapping[str, str]) -> None:
    if started >= (most := number(env, _IN_ALL, 200)):
        raise ToolError(
            f"This session has started its limit of {most} subagents ({_IN_ALL}). "
            "Do the work yourself."
        )


def check_room(running: int, env: Mapping[str, str]) -> None:
    if running >= (most := number(env, _AT_ONCE, 20)):
        raise ToolError(
            f"The limit of {most} running subagents has been reached ({_AT_ONCE}). "
            "Wait for a report."
        )
