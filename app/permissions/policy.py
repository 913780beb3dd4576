"""The decision: a call's effect, the rules and the mode in; a verdict and its reason out."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from roost.app.config.launch import Mode
from roost.app.config.paths import Paths
from roost.app.config.schema import Behavior
from roost.app.permissions.effects import Effect, Harmless, Reads, Runs, Touches, Writes
from roost.app.permissions.protected import CONFIG_FOLDERS, is_protected
from roost.app.permissions.rules import Rule, rule_for
from roost.app.protocol.records import Grant

_MOST_RULES_SAVED = 5
# An agent must not widen its own permissions through Roost's command line.
_ROOST_COMMAND = re.compile(
    r"\broost[^\w/]+(trust\b|daemon\b|.*--(permission-mode|allowed|settings))"
)


@dataclass(frozen=True)
class Verdict:
    behavior: Behavior
    reason: str = ""
    offer: Grant | Mode | None = None
    """What would stop this question from coming again, if anything safely can."""


_ALLOW = Verdict("allow")


@dataclass(frozen=True)
class Policy:
    mode: Mode
    rules: Sequence[Rule]
    working_folders: Sequence[Path]
    readable_folders: Sequence[Path]
    unprotected_folders: Sequence[Path]
    paths: Paths

    def denial_of(self, tool: str) -> Rule | None:
        """The rule that takes a tool away altogether."""
        return next((rule for rule in self._for(tool, "deny") if not rule.specifier), None)

    def decide(self, tool: str, effect: Effect) -> Verdict:
        if rule := self.denial_of(tool):
            return Verdict("deny", f"Blocked by {rule}.")
        for rule in self._for(tool, "deny") + self._for(tool, "ask"):
            # Specifiers of these rules are not evaluated, so a person judges every call.
            return Verdict(
                "ask", f"Check this against {rule}." if rule.specifier else f"Required by {rule}."
            )
        allowed = self._for(tool, "allow")
        if isinstance(effect, Runs):
            return self._decide_command(effect, allowed)
        if isinstance(effect, Writes) and (verdict := self._protect(effect)):
            return verdict
        if isinstance(effect, Harmless) or any(not rule.specifier for rule in allowed):
            return _ALLOW
        if not isinstance(effect, Touches):
            return Verdict("ask", "No allow rule covers this call.")
        verdict = (
            self._decide_read(effect) if isinstance(effect, Reads) else self._decide_write(effect)
        )
        if allowed and verdict.behavior == "ask":
            note = f"Roost cannot yet match paths, so it did not use {allowed[0]}."
            return replace(verdict, reason=f"{verdict.reason} {note}")
        return verdict

    def _for(self, tool: str, behavior: Behavior) -> list[Rule]:
        return [rule for rule in self.rules if rule.behavior == behavior and rule.governs(tool)]

    def _decide_read(self, effect: Reads) -> Verdict:
        if _inside(effect, [*self.working_folders, *self.readable_folders]):
            return _ALLOW
        folder = effect.target if os.path.isdir(effect.target) else effect.target.parent
        offer = Grant(read_in=str(folder)) if _inside(effect, [folder]) else None
        return Verdict("ask", self._outside(effect), offer)

    def _decide_write(self, effect: Writes) -> Verdict:
        if not _inside(effect, self.working_folders):
            return Verdict("ask", self._outside(effect))
        if self.mode == "acceptEdits" or _inside(effect, self.unprotected_folders):
            return _ALLOW
        return Verdict("ask", "Edits need your approval in manual mode.", "acceptEdits")

    def _protect(self, effect: Writes) -> Verdict | None:
        protected = [
            path for path in (effect.path, effect.target) if is_protected(path, self.paths)
        ]
        if not protected or _inside(effect, self.unprotected_folders):
            return None
        config = [folder / name for folder in self.working_folders for name in CONFIG_FOLDERS]
        offer = next((Grant(edit_in=str(f)) for f in config if _inside(effect, [f])), None)
        name = self.paths.shorten(protected[0], self.working_folders[0])
        return Verdict("ask", f"{name} is protected: it can run code or change permissions.", offer)

    def _decide_command(self, effect: Runs, allowed: list[Rule]) -> Verdict:
        script = effect.script
        if any(
            map(
                _ROOST_COMMAND.search,
                (script.text, *(" ".join(filter(None, c.values)) for c in script.commands)),
            )
        ):
            return Verdict("ask", "This command controls Roost itself.")
        for target in script.written:
            if verdict := self._protect(Writes.at(self.paths.expand(target, effect.directory))):
                return Verdict("ask", verdict.reason)
        if not script.is_parsed:
            return Verdict("ask", "This command is too long or too unusual to check.")
        if any(not rule.specifier for rule in allowed):
            return _ALLOW
        if not script.is_plain:
            return Verdict("ask", "Rules do not cover redirections, variables or substitutions.")
        unmatched = [c for c in script.commands if not any(rule.matches(c) for rule in allowed)]
        if not unmatched:
            return _ALLOW
        rules = tuple(dict.fromkeys(map(rule_for, unmatched)))
        can_save = None not in rules and len(rules) <= _MOST_RULES_SAVED
        offer = Grant(rules=tuple(filter(None, rules))) if can_save else None
        return Verdict("ask", "No allow rule covers this command.", offer)

    def _outside(self, effect: Touches) -> str:
        if effect.path != effect.target:
            return f"It is a link to {effect.target}, and one of the two is outside the project."
        return "It is outside the project."


def _inside(effect: Touches, folders: Sequence[Path]) -> bool:
    """Both the name and what it leads to must be inside, so that a link is no way out."""

    def holds(path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in folders)

    # The name may reach the folder by a link above it, as through a symlinked home.
    name_is_inside = holds(effect.path) or any(
        Path(os.path.realpath(parent)) in folders for parent in effect.path.parents
    )
    return name_is_inside and holds(effect.target)
