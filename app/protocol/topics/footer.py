"""What the footer and the user's status line need to know beyond a session's status."""

from typing import Any

from roost.app.protocol.requests import Request
from roost.app.protocol.topics.fleet import PullRequest


class StatusFacts(Request[dict[str, Any]], tag="footer.facts"):
    """The JSON for a `statusLine` command, less what only the client knows."""

    session: str


class PullOfBranch(Request[PullRequest | None], tag="footer.pull"):
    """The open pull request of the branch that the session is on."""

    session: str
