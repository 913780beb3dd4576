"""How the question of whether a call may run is settled."""

from dataclasses import dataclass, replace
from typing import Literal

from roost.app.protocol.dialogs import Answer
from roost.app.protocol.records import CallOutcome

Decider = Literal["config", "hook", "user_permanent", "user_temporary", "user_abort", "user_reject"]


@dataclass(frozen=True)
class Approval:
    refusal: str = ""
    """What the model is told if the call may not run."""
    summary: str = ""
    comment: str = ""
    ends_turn: bool = False
    outcome: CallOutcome = "denied"
    block_reason: str = ""
    """Why auto mode refused it, for hooks."""
    decider: Decider = "config"

    def by_user(self, *, for_good: bool = False) -> "Approval":
        if self.refusal:
            return replace(self, decider="user_reject")
        return replace(self, decider="user_permanent" if for_good else "user_temporary")


def declined(answer: Answer, what: str = "this call") -> Approval:
    if comment := answer.comment.strip():
        return Approval(f"The user refused {what} and says why below.", "declined", comment)
    return Approval(
        f"The user refused {what}. Wait for their next message.", "declined", ends_turn=True
    )
