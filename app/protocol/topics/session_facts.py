"""What a log says about the session itself, apart from its conversation."""

from roost.app.protocol.records import Record


class Named(Record, tag="session.named"):
    """The last of these names the session. A generated title never replaces a user's name."""

    name: str
    is_generated: bool = False


class Backgrounded(Record, tag="session.backgrounded"):
    """It was dispatched, or detached for the first time."""


class PullLinked(Record, tag="session.pull_linked"):
    url: str


class EndpointUsed(Record, tag="session.endpoint"):
    """Where the conversation is sent. Only a hash, because a URL can hold a secret."""

    provider: str
    digest: str
