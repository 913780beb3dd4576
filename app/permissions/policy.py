"""The decision: a call, the rules, the mode and the files in; a verdict and its reason out."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from roost.app.config.launch import Mode
from roost.app.config.sandbox import Sandbox
from roost.app.config.schema import Behavior
from roost.app.permissions import effects as e
from roost.app.permissions.commands import ScriptJudge
from roost.app.permissions.files import PLANNING, FileJudge
from roost.app.permissions.findings import Finding, Need, Outcome, outcome_of, worst
from roost.app.permissions.patterns import matches_words
from roost.app.permissions.places import Places
from roost.app.permissions.rulebook import RESTRICTING, Rulebook
from roost.app.permissions.rules import Rule
from roost.app.permissions.sandbox.scope import confines
from roost.app.permissions.web import judge_fetch
from roost.app.protocol.records import Grant

_CONFINED = "It runs in the sandbox."
_RULED: dict[Behavior, Need] = {"allow": Need.NOTHING, "ask": Need.PERSON, "deny": Need.DENIED}


class Ruling(NamedTuple):
    """What a hook says about a call. It counts for as much as a rule that says the same."""

    behavior: Behavior
    reason: str


class Verdict(NamedTuple):
    behavior: Outcome
    reason: str = ""
    offer: Grant | Mode | None = None
    """What would stop this question from coming again, if anything safely can."""
    need: Need = Need.NOTHING


@dataclass(frozen=True)
class Policy:
    mode: Mode
    rules: Rulebook
    places: Places
    classifies_plans: bool = False
    is_trusted: bool = True
    owns_process: Callable[[int], bool] = lambda pid: False
    sandbox: Sandbox = field(default_factory=Sandbox)

    @cached_property
    def files(self) -> FileJudge:
        return FileJudge(self.rules, self.places, self.mode == "plan")

    def denial_of(self, tool: str) -> Rule | None:
        """The rule that takes a tool away altogether."""
        return self.rules.whole("deny", tool)

    def decide(
        self,
        tool: str,
        effect: e.Effect,
        arguments: Mapping[str, Any] | None = None,
        ruling: Ruling | None = None,
    ) -> Verdict:
        findings = list(self._findings(tool, effect, arguments or {}))
        if isinstance(effect, e.Runs):
            findings = self._given_sandbox(tool, effect, findings)
        if ruling:
            findings = [f for f in findings if f.need > Need.APPROVAL or f.reason == PLANNING]
            findings.insert(0, Finding(_RULED[ruling.behavior], ruling.reason))
        need, reason, offer = worst(findings, self.mode)
        outcome = outcome_of(need, self.mode)
        if outcome == "classify" and self.mode == "plan" and not self.classifies_plans:
            outcome = "ask"
        elif outcome == "allow" and need:
            reason = f"The mode, {self.mode}, allows it."
        elif outcome == "deny" and need < Need.DENIED:
            reason = f"The mode, dontAsk, denies what would ask. {reason}"
        return Verdict(outcome, reason, offer, need)

    def _given_sandbox(self, tool: str, effect: e.Runs, findings: list[Finding]) -> list[Finding]:
        sandbox = self.sandbox
        if not confines(sandbox, effect):
            note = " It would run outside the sandbox." if sandbox.enabled else ""
            return [f._replace(reason=f.reason + note) if _asks(f) else f for f in findings]
        if self.mode == "plan" or not sandbox.auto_allow_bash_if_sandboxed:
            return findings
        bare_ask = self.rules.whole("ask", tool)
        waived = bare_ask and Finding.by(bare_ask)
        kept = [f for f in findings if f.need > Need.APPROVAL and f != waived]
        return [Finding(Need.NOTHING, _CONFINED), *kept] if effect.script.is_parsed else findings

    def _findings(
        self, tool: str, effect: e.Effect, arguments: Mapping[str, Any]
    ) -> Iterator[Finding]:
        rules = self.rules
        yield from map(Finding.by, filter(None, (rules.whole(b, tool) for b in RESTRICTING)))
        yield from map(Finding.by, rules.for_parameters(tool, arguments))
        allowed = rules.whole("allow", tool)
        match effect:
            case e.Runs():
                yield from ScriptJudge(
                    effect,
                    self.files,
                    allowed,
                    is_trusted=self.is_trusted,
                    is_confined=confines(self.sandbox, effect)
                    and not self.sandbox.filesystem.disabled,
                    owns_process=self.owns_process,
                ).findings()
            case e.Fetches():
                yield from judge_fetch(effect, rules, allowed)
            case e.Touches():
                yield self.files.judge(effect, allowed)
            case _:
                yield self._judge_named(tool, effect, allowed)

    def _judge_named(self, tool: str, effect: e.Named, allowed: Rule | None) -> Finding:
        def rule_for(behavior: Behavior) -> Rule | None:
            rules = self.rules.scoped(behavior, tool)
            return next((r for r in rules if _matches_name(r.specifier or "", effect.name)), None)

        if rule := rule_for("deny") or rule_for("ask"):
            return Finding.by(rule)
        if isinstance(effect, e.NeedsPerson):
            return Finding(Need.PERSON, f"{tool} needs an answer from you.")
        if isinstance(effect, e.Delegates) and self.mode == "auto":
            return Finding(Need.APPROVAL, "Auto mode reviews work that is handed to another agent.")
        if isinstance(effect, e.Harmless):
            return Finding(Need.NOTHING, f"{tool} needs no approval.")
        if rule := allowed or rule_for("allow"):
            return Finding.by(rule)
        is_scoped = effect.name and tool != "WebSearch" and not tool.startswith("mcp__")
        text = f"{tool}({effect.name})" if is_scoped else tool
        offer = None if "*" in text else Grant((text,))
        return Finding(Need.APPROVAL, f"No allow rule covers {text}.", offer)


def _asks(finding: Finding) -> bool:
    return Need.NOTHING < finding.need < Need.DENIED and finding.reason != PLANNING


def _matches_name(pattern: str, name: str) -> bool:
    """`Skill(tools:*)` covers a plugin's skills as well as a skill with arguments."""
    return matches_words(pattern, name) or (
        pattern.endswith(":*") and name.startswith(pattern[:-1])
    )
