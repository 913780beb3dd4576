"""What may and may not change when a second client opens a loaded session."""

from msgspec.structs import fields

from roost.app.config.errors import RoostError
from roost.app.config.launch import Flags, Launch
from roost.app.engine.session import Session

_CHANGEABLE_FLAGS = ("model", "effort", "permission_mode", "name", "isolates_lazily", "verbose")
# What a file holds is compared, wherever it is.
_NOTES = ("settings_file", "mcp_files", "withheld")


def check_sharing(launch: Launch, session: Session) -> None:
    """A script must not run with a person's permissions and questions, nor the other way round."""
    if not session.launch.interactive:
        raise RoostError(f"Session {session.id} is in use by `roost -p`. Wait for that to end.")
    if not launch.interactive:
        raise RoostError(
            f"Session {session.id} is open in a terminal or at work. Quit it before using -p."
        )


def check_flags(given: Flags, running: Flags) -> None:
    if name := _conflicting_flag(given, running):
        raise RoostError(
            f"That session is running, so {name} cannot change. "
            "Leave it out, or stop the session first."
        )


def wants_a_restart(given: Launch, running: Launch) -> bool:
    """Whether a user who resumes a resting session asks for something that it was not given."""

    def model_access(launch: Launch) -> dict[str, str]:
        return {name: value for name, value in launch.env.items() if name.startswith("ANTHROPIC_")}

    return (
        not given.interactive
        or model_access(given) != model_access(running)
        or bool(_conflicting_flag(given.flags, running.flags))
    )


def _conflicting_flag(given: Flags, running: Flags) -> str | None:
    for flag in fields(Flags):
        value = getattr(given, flag.name)
        if flag.name not in (*_CHANGEABLE_FLAGS, *_NOTES) and value not in (
            flag.default,
            getattr(running, flag.name),
        ):
            return "--" + flag.name.replace("_", "-")
    return None
