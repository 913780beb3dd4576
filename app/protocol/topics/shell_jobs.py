"""Being the terminal of a shell job. `row` in a request is its row's id or its session's id."""

from roost.app.protocol.records import Event
from roost.app.protocol.requests import Request


class JobOutput(Event, tag="job.output"):
    """Pushed under the row's session to those who follow a shell job."""

    data: bytes
    has_ended: bool = False


class FollowJob(Request[None], tag="job.follow"):
    """Get a shell job's output so far, then the rest, as `JobOutput`."""

    row: str


class TypeIntoJob(Request[None], tag="job.type"):
    row: str
    data: bytes = b""
    size: tuple[int, int] | None = None
    """The columns and lines of the terminal that shows it."""
