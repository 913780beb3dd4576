"""The inbox is the rows' questions. Only the worker can tell what a new rule would settle."""

from roost.app.protocol.requests import Request

ALWAYS = "always"
"""The id of the choice that also stops a question from coming again."""


class ForeseeAlways(Request[list[str]], tag="inbox.foresee"):
    """The ids of the other rows whose questions that choice would settle."""

    session: str
    question: int
