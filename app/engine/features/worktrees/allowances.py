"""How a session's permissions change when it moves to a worktree."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from roost.app.permissions.policy import Policy
from roost.app.permissions.rulebook import Rulebook
from roost.app.permissions.rules import Rule
from roost.app.protocol.topics.worktrees import WorktreeEntered

_COMMITTING = [
    Rule("allow", "Bash", f"git {action} *", "this session's own worktree")
    for action in ("add", "commit")
]


def policy_in(entered: WorktreeEntered, policy: Policy, *, may_add_rules: bool) -> Policy:
    """It may still read where it came from, and a background session may commit its own work."""
    origin, places = Path(entered.origin), policy.places
    rules = [*policy.rules.rules]
    rules += [twin for rule in rules for twin in _twins_at(origin, rule)]
    is_own = entered.worktree.purpose != "asked" and entered.worktree.git_folder
    if is_own and may_add_rules and policy.mode != "plan":
        rules += _COMMITTING
    return replace(
        policy,
        rules=Rulebook(rules, places.root, places.paths.home),
        places=replace(places, readable=[*places.readable, origin]),
    )


def _twins_at(origin: Path, rule: Rule) -> Iterator[Rule]:
    """A rule about the project's files moves with the session, but must go on guarding these."""
    pattern = rule.specifier or ""
    is_fixed = pattern.startswith(("/" if rule.anchor else "//", "~/"))
    if rule.behavior != "allow" and rule.governs("Read") and pattern and not is_fixed:
        name = pattern.removeprefix("./")
        is_anywhere = "/" not in name.removesuffix("/**").removesuffix("/")
        start = "/**/" if is_anywhere else "/"
        yield rule._replace(specifier=start + name.lstrip("/"), anchor=origin)
