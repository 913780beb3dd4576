"""Judging the use of one file."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

from roost.app.config.project import CONFIG_FOLDERS
from roost.app.config.schema import Behavior
from roost.app.permissions.effects import Touches, Writes
from roost.app.permissions.findings import Finding, Need
from roost.app.permissions.places import Places, is_inside
from roost.app.permissions.protected import is_protected
from roost.app.permissions.rulebook import RESTRICTING, Rulebook
from roost.app.permissions.rules import Rule
from roost.app.protocol.records import Grant

PLANNING = "Plan mode changes nothing until you approve the plan."


@dataclass(frozen=True)
class FileJudge:
    rules: Rulebook
    places: Places
    is_planning: bool

    def judge(self, effect: Touches, allowed: Rule | None = None) -> Finding:
        """`allowed` is a rule that covers the call wherever its file is."""
        writes = isinstance(effect, Writes)
        if rule := self.restriction(_names(effect), writes):
            return Finding.by(rule)
        return self._judge_write(effect, allowed) if writes else self._judge_read(effect, allowed)

    def restriction(self, names: tuple[str, ...], writes: bool) -> Rule | None:
        """The deny or ask rule that any of a file's names falls under."""
        for behavior, tool in _restrictions(writes):
            for name in names:
                if rule := self.rules.for_path(behavior, tool, name):
                    return rule
        return None

    def guard(self, writes: bool) -> Rule | None:
        """Any rule that a file could fall under."""
        return next((r for key in _restrictions(writes) for r in self.rules.scoped(*key)), None)

    def hider(self, searched: Path) -> Callable[[str], bool]:
        """Tells which results to leave out of a search, which may itself have been approved."""
        if not self.guard(writes=False):
            return lambda path: False
        approved = self.restriction(_names(Touches.at(searched)), writes=False)

        @cache
        def is_hidden(path: str) -> bool:
            names = (path, os.path.realpath(path)) if os.path.islink(path) else (path,)
            rule = self.restriction(names, writes=False)
            return bool(rule and (rule.behavior == "deny" or rule != approved))

        return is_hidden

    def _allowance(self, effect: Touches, *tools: str) -> Rule | None:
        def rule_for(name: str) -> Rule | None:
            ways = product(tools, self.places.paths.spellings(name))
            return next(filter(None, (self.rules.for_path("allow", *way) for way in ways)), None)

        rules = [*map(rule_for, _names(effect))]
        return rules[0] if all(rules) else None

    def _judge_read(self, effect: Touches, allowed: Rule | None) -> Finding:
        places = self.places
        if is_inside(effect, [*places.working, *places.readable, *places.own]):
            return Finding(Need.NOTHING, "It only reads, in the project.")
        if places.is_confined:
            return self._outside(effect)
        if rule := allowed or self._allowance(effect, "Read", "Edit"):
            return Finding.by(rule)
        folder = effect.target if os.path.isdir(effect.target) else effect.target.parent
        offer = Grant(read_in=str(folder)) if is_inside(effect, [folder]) else None
        return self._outside(effect)._replace(offer=offer)

    def _judge_write(self, effect: Touches, allowed: Rule | None) -> Finding:
        places = self.places
        if effect.path == effect.target == places.plan_file:
            return Finding(Need.NOTHING, "It is this session's plan.")
        is_own = is_inside(effect, places.own)
        is_in_project = is_own or is_inside(effect, places.working)
        if places.is_confined and not is_in_project:
            return self._outside(effect)
        if not is_own and (protected := self._protection(effect)):
            return protected
        if self.is_planning:
            return Finding(Need.EDIT, PLANNING)
        if is_own:
            return Finding(Need.NOTHING, "This session may write there.")
        if rule := allowed or self._allowance(effect, "Edit"):
            return Finding.by(rule)
        if not is_in_project:
            return self._outside(effect)
        return Finding(Need.EDIT, "Edits need your approval in manual mode.", "acceptEdits")

    def _protection(self, effect: Touches) -> Finding | None:
        places = self.places
        for path in dict.fromkeys((effect.path, effect.target)):
            if is_protected(path, places.paths):
                config = [folder / name for folder in places.working for name in CONFIG_FOLDERS]
                grants = (Grant(edit_in=str(f)) for f in config if is_inside(effect, [f]))
                reason = f"{places.name(path)} is protected: it can run code or change permissions."
                return Finding(
                    Need.PROTECTED, reason, None if self.is_planning else next(grants, None)
                )
        return None

    def _outside(self, effect: Touches) -> Finding:
        name = self.places.name(effect.path)
        if self.places.is_confined:
            return Finding(
                Need.DENIED, f"--restricted keeps to the project, and {name} is not in it."
            )
        if effect.path != effect.target:
            link = f"{name} is a link to {effect.target}"
            return Finding(Need.APPROVAL, f"{link}, and one of the two is outside the project.")
        return Finding(Need.APPROVAL, f"{name} is outside the project.")


def _restrictions(writes: bool) -> list[tuple[Behavior, str]]:
    """What may not be read may not be replaced either."""
    if writes:
        return [("deny", "Edit"), ("deny", "Read"), ("ask", "Edit")]
    return [(behavior, "Read") for behavior in RESTRICTING]


def _names(effect: Touches) -> tuple[str, ...]:
    ending = "/" if os.path.isdir(effect.target) else ""
    return tuple({f"{path}{ending}": None for path in (effect.path, effect.target)})
