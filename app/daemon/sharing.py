"""What may and may not change when a second client opens a loaded session."""

from msgspec.structs import fields

from roost.app.config.errors import RoostError
from roost.app.config.launch import Flags, Launch
from roost.app.engine.session import Session

_CHANGEABLE_FLAGS = ("model", "effort", "permission_mode", "name", "isolates_lazily")


def check_sharing(launch: Launch, session: Session) -> None:
    """A script must not run with a person's permissions and questions, nor the other way round."""
    if not session.launch.interactive:
        raise RoostError(f"Session {session.id} is in use by `roost -p`. Wait for that to end.")
    if not launch.interactive:
        raise RoostError(
            f"Session {session.id} is open in a terminal or at work. Quit it before using -p."
        )


def check_flags(given: Flags, running: Flags) -> None:
    for flag in fields(Flags):
        value = getattr(given, flag.name)
        if flag.name not in _CHANGEABLE_FLAGS and value not in (
            flag.default,
            getattr(running, flag.name),
        ):
            name = "--" + flag.name.replace("_", "-")
            raise RoostError(
                f"That session is running, so {name} cannot change. "
                "Leave it out, or quit the session first."
            )
