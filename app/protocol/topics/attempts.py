"""Best of N: one task, tried in several worktrees."""

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.requests import Request
from roost.app.protocol.topics.fleet import Row

_MOST_ATTEMPTS = 10


class StartAttempts(Request[list[Row]], tag="attempts.start"):
    launch: Launch
    prompt: str
    models: tuple[str, ...]
    """One for each attempt. An empty one is the launch's own."""


def models_in(wanted: str) -> tuple[str, ...]:
    """From `3`, or `opus,sonnet`."""
    is_count = wanted.isascii() and wanted.isdigit() and len(wanted) < 3
    models = ("",) * int(wanted) if is_count else tuple(filter(None, wanted.split(",")))
    if not 2 <= len(models) <= _MOST_ATTEMPTS:
        raise RoostError(
            f"Give a number of attempts from 2 to {_MOST_ATTEMPTS}, or a model for each, "
            "as in opus,sonnet."
        )
    return tuple(model.strip() for model in models)
