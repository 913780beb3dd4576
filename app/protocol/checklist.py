"""The model's own list of steps."""

from typing import Any, Literal

from msgspec import Struct

StepStatus = Literal["pending", "in_progress", "completed"]


class Step(Struct, frozen=True, omit_defaults=True, rename="camel"):
    id: str
    subject: str
    status: StepStatus = "pending"
    description: str = ""
    active_form: str = ""
    """How to say that it is under way, such as "Running the tests"."""
    owner: str = ""
    blocked_by: tuple[str, ...] = ()
    metadata: dict[str, Any] = {}
