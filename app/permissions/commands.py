"""Judging a shell script: each command in it alone, and each file that one names."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from roost.app.permissions import hazards
from roost.app.permissions.command_rules import (
    allowance_for,
    doubt_from,
    restrictions_on,
    rule_to_save,
)
from roost.app.permissions.effects import Reads, Runs, Writes
from roost.app.permissions.files import PLANNING, FileJudge
from roost.app.permissions.findings import Finding, Need
from roost.app.permissions.operands import Locator, Unknown
from roost.app.permissions.patterns import matches_words
from roost.app.permissions.rulebook import RESTRICTING
from roost.app.permissions.rules import Rule
from roost.app.permissions.shell.syntax import Command, Redirect
from roost.app.permissions.shell.usage import Access, usage_of
from roost.app.permissions.shell.wrappers import core_of, everything_run_by
from roost.app.protocol.records import Grant
from roost.app.protocol.text import excerpt

_DEVICES = ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr")
_MOST_COMMANDS = 150
_UNPARSED = "This command is too long or too unusual to check."


class ScriptJudge:
    """Judges one script, once."""

    def __init__(
        self,
        effect: Runs,
        files: FileJudge,
        allowed: Rule | None,
        *,
        is_trusted: bool,
        is_confined: bool,
        owns_process: Callable[[int], bool],
    ) -> None:
        self._script, self._start = effect.script, effect.directory
        self._files, self._rules = files, files.rules
        self._is_trusted, self._owns_process = is_trusted, owns_process
        self._is_confined = is_confined
        """Whether the sandbox will hold it to the deny rules for files."""
        self._locator = Locator(effect.directory, files.places.paths.home)
        self._judged: dict[tuple[Path, bool], Finding] = {}
        text = self._script.text.strip()
        whole = (r for r in self._rules.compound if r.specifier == text and "*" not in text)
        self._allowed = allowed or next((r for r in whole if r.behavior == "allow"), None)
        """A rule that covers every command in it."""

    def findings(self) -> Iterator[Finding]:
        script, seen = self._script, list[Command]()
        yield Finding.by(self._allowed) if self._allowed else Finding(Need.NOTHING, "")
        for rule in self._rules.compound:
            if rule.behavior != "allow" and matches_words(
                rule.specifier or "", script.text.strip()
            ):
                yield Finding.by(rule)
        for command in script.commands:
            if len(seen) > _MOST_COMMANDS:
                break
            seen += (nested := everything_run_by(command))
            yield from self._judge(command, nested)
            self._follow(command, nested)
        spelt = (" ".join(word.spelling for word in command.words) for command in seen)
        yield from hazards.controls_roost([script.text, *spelt])
        yield from hazards.kills_others(seen, self._owns_process)
        if not script.is_parsed or len(seen) > _MOST_COMMANDS:
            yield from self._unparsed()
        elif not (script.is_plain or self._allowed):
            yield Finding(Need.APPROVAL, "Rules do not cover functions, arrays or arithmetic.")

    def _unparsed(self) -> Iterator[Finding]:
        matched = self._rules.for_command(self._script.text.strip())
        yield from (Finding.by(rule) for rule in matched if rule.behavior == "deny")
        for doubt in doubt_from(self._rules):
            yield doubt._replace(reason=f"{_UNPARSED} {doubt.reason}")
        is_guarded = self._files.guard(writes=True) or self._files.guard(writes=False)
        yield Finding(Need.CAUTION if is_guarded else Need.APPROVAL, _UNPARSED)

    def _follow(self, command: Command, nested: list[Command]) -> None:
        for inner in nested:
            if inner.program in ("cd", "pushd", "popd"):
                target = inner.words[1] if len(inner.words) == 2 else None
                self._locator.change_directory(target, inner is command and command.leads)

    def _judge(self, command: Command, nested: list[Command]) -> Iterator[Finding]:
        core = core_of(command)
        for inner in nested:
            yield from restrictions_on(inner, self._rules)
            yield from hazards.critical_removals(inner, self._locator, self._files.places)
            for redirect in inner.redirects:
                yield from self._judge_redirect(redirect)
            if inner.words != core.words:
                for access in usage_of(inner).accesses:
                    yield from (f for f in self._judge_access(access) if f.need > Need.APPROVAL)
        if core.words or core.assignments:
            yield from self._judge_core(command, core)

    def _judge_core(self, command: Command, core: Command) -> Iterator[Finding]:
        usage = usage_of(core)
        rule = self._allowed or allowance_for(command, core, self._rules)
        vouched = rule if rule and "*" not in (rule.specifier or "") else None
        uses = [
            f for access in dict.fromkeys(usage.accesses) for f in self._judge_access(access, rule)
        ]
        yield from (finding for finding in uses if finding.need > Need.APPROVAL)
        stray = None if vouched else next((f for f in uses if f.need == Need.APPROVAL), None)
        if core.program == "git" and not vouched and self._locator.directories != [self._start]:
            stray = Finding(Need.APPROVAL, "In another folder, git runs that folder's hooks.")
        saved = rule_to_save(core, exact=bool(stray))
        offer = Grant((saved,)) if saved else None
        if self._files.is_planning and any(f.reason == PLANNING for f in uses):
            yield Finding(Need.APPROVAL, PLANNING)
        elif stray:
            yield stray._replace(offer=offer)
        elif rule:
            yield Finding.by(rule)
        elif usage.only_reads and (self._is_trusted or core.program != "git"):
            yield Finding(Need.NOTHING, f"{core.program} only reads.")
        else:
            reason = f"No allow rule covers `{excerpt(str(core), 80)}`.".replace("\n", " ")
            yield Finding(Need.FILE_COMMAND if usage.only_edits else Need.APPROVAL, reason, offer)

    def _judge_redirect(self, redirect: Redirect) -> Iterator[Finding]:
        """The target is a file like any other, which no Bash rule vouches for."""
        target = redirect.target
        if target.value in _DEVICES:
            return
        if not redirect.writes:
            uses = self._judge_access(Access(target, "read"), self._allowed)
            yield from (f for f in uses if not self._allowed or f.need > Need.APPROVAL)
            return
        for finding in self._judge_access(Access(target, "write")):
            is_planned = finding.reason == PLANNING
            yield finding._replace(need=Need.APPROVAL) if is_planned else finding
        is_relative = not target.spelling.startswith("/")
        if (
            target.glob
            or target.from_home
            or target.spelling.startswith(("/dev/tcp/", "/dev/udp/"))
            or (is_relative and len(self._locator.directories or ()) > 1)
        ):
            yield Finding(Need.APPROVAL, f"Roost cannot be sure where {target.text} leads.")

    def _judge_access(self, access: Access, rule: Rule | None = None) -> Iterator[Finding]:
        """`rule` is the command's own, which lets it read files that cannot be named."""
        word, use = access
        if word.value in _DEVICES or word.value == "-":
            return
        writes = use in ("write", "remove")
        tool = "Edit" if writes else "Read"
        guard = None if use == "list" else self._files.guard(writes)
        if use != "list":
            for behavior in RESTRICTING:
                yield from map(Finding.by, filter(None, [self._rules.whole(behavior, tool)]))
        allowed = self._rules.whole("allow", tool)
        try:
            for path in self._locator.files(word, expands=use != "list"):
                if (path, writes) not in self._judged:
                    effect = (Writes if writes else Reads).at(path)
                    self._judged[path, writes] = self._files.judge(effect, allowed)
                yield self._judged[path, writes]
                if guard and use in ("search", "remove") and os.path.isdir(path):
                    yield from self._judge_contents(path.resolve(), writes)
        except Unknown:
            name = word.text or "its input"
            if guard and (not self._is_confined or self._rules.scoped("ask", tool)):
                yield Finding(
                    Need.CAUTION, f"Roost cannot tell whether {name} falls under {guard}."
                )
            elif writes and self._files.is_planning:
                yield Finding(Need.EDIT, PLANNING)
            elif not (self._allowed and allowed if writes else rule or allowed):
                yield Finding(Need.APPROVAL, f"Roost cannot tell which files {name} names.")

    def _judge_contents(self, folder: Path, writes: bool) -> Iterator[Finding]:
        for path in self._locator.under(str(folder)):
            if rule := self._files.restriction((path,), writes):
                name = self._files.places.name(Path(path))
                yield Finding(Need.PERSON, f"It would reach {name}, which falls under {rule}.")
                return
