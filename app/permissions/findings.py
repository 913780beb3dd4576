"""What a call needs before it may run, and what each mode does about that."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Literal, NamedTuple

from roost.app.config.launch import Mode
from roost.app.permissions.rules import Rule
from roost.app.protocol.records import Grant

Outcome = Literal["allow", "ask", "deny", "classify"]
_MOST_RULES_SAVED = 5


class Need(IntEnum):
    NOTHING = 0
    EDIT = 1
    """An ordinary edit in the project."""
    FILE_COMMAND = 2
    """A command such as `mkdir` or `rm` that makes only such edits."""
    APPROVAL = 3
    PROTECTED = 4
    """From here on, no allow rule or hook will do."""
    CAUTION = 5
    PERSON = 6
    DENIED = 7


_COLUMNS: tuple[Mode, ...]
_COLUMNS = ("default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions")
_OUTCOMES: dict[Need, tuple[Outcome, ...]] = {
    Need.NOTHING: ("allow", "allow", "allow", "allow", "allow", "allow"),
    Need.EDIT: ("ask", "allow", "ask", "allow", "deny", "allow"),
    Need.FILE_COMMAND: ("ask", "allow", "classify", "classify", "deny", "allow"),
    Need.APPROVAL: ("ask", "ask", "classify", "classify", "deny", "allow"),
    Need.PROTECTED: ("ask", "ask", "classify", "classify", "deny", "allow"),
    Need.CAUTION: ("ask", "ask", "classify", "classify", "deny", "ask"),
    Need.PERSON: ("ask", "ask", "ask", "ask", "deny", "ask"),
    Need.DENIED: ("deny", "deny", "deny", "deny", "deny", "deny"),
}


class Finding(NamedTuple):
    need: Need
    reason: str
    offer: Grant | Mode | None = None
    """What would stop this from coming up again, if anything safely can."""

    @classmethod
    def by(cls, rule: Rule) -> "Finding":
        match rule.behavior:
            case "deny":
                return cls(Need.DENIED, f"Blocked by {rule}.")
            case "ask":
                return cls(Need.PERSON, f"Required by {rule}.")
        return cls(Need.NOTHING, f"Allowed by {rule}.")


def outcome_of(need: Need, mode: Mode) -> Outcome:
    return _OUTCOMES[need][_COLUMNS.index(mode)]


def worst(findings: Iterable[Finding], mode: Mode) -> Finding:
    """One finding for a whole call. It has an offer only if that settles every part."""
    findings = list(dict.fromkeys(findings))
    need = max(finding.need for finding in findings)
    reasons = list(dict.fromkeys(f.reason for f in findings if f.need == need and f.reason))
    offers = {f.offer: None for f in findings if outcome_of(f.need, mode) != "allow"}
    offer = next(iter(offers), None)
    if len(offers) > 1:
        saved = [o.rules if isinstance(o, Grant) else () for o in offers]
        rules = tuple(dict.fromkeys(rule for each in saved for rule in each))
        offer = Grant(rules) if all(saved) and len(rules) <= _MOST_RULES_SAVED else None
    return Finding(need, " ".join(reasons[: 1 if need else _MOST_RULES_SAVED]), offer)
