"""How a call ends."""

from dataclasses import dataclass, field
from typing import Any

from roost.app.protocol.dialogs import Diff
from roost.app.protocol.records import Block, Seen


@dataclass(frozen=True)
class Result:
    text: str
    summary: str = ""
    """A few words for the call's line on the screen."""
    failed: bool = False
    attachments: list[Block] = field(default_factory=list)
    diff: Diff | None = None
    original: bytes | None = None
    """The file that `diff` changed, unless it is new."""
    seen: Seen | None = None
    directory: str | None = None
    response: dict[str, Any] = field(default_factory=dict)
    """Fields for hooks, beyond those that follow from the rest."""
