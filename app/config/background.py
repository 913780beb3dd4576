"""The switch that turns off the agent view and background sessions."""

from roost.app.config.env import switch
from roost.app.config.errors import RoostError
from roost.app.config.settings import Settings


def allows_background(settings: Settings) -> bool:
    return not (
        settings.values.disable_agent_view or switch(settings.env, "CLAUDE_CODE_DISABLE_AGENT_VIEW")
    )


def require_background(settings: Settings) -> None:
    if not allows_background(settings):
        raise RoostError(
            "Background sessions are turned off, by the disableAgentView setting or "
            "CLAUDE_CODE_DISABLE_AGENT_VIEW."
        )
