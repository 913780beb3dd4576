"""Reporting on tool calls, from the question of whether they may run to what they changed."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from roost.app.engine import happenings as h
from roost.app.engine.approving.consent import Decider
from roost.app.engine.features.monitoring.privacy import Facts, Private, as_json, tool_name
from roost.app.engine.features.monitoring.reporter import Reporter, Span, Watch
from roost.app.engine.state import PendingCall
from roost.app.protocol import records as r

_EDITORS = ("Edit", "Write", "NotebookEdit")
_COMMAND = r"(?:^|[;&|(\n])\s*"
_ACHIEVEMENTS = {
    "commit.count": re.compile(_COMMAND + r"git(?: -[cC] \S+)* commit(?!\S| .*--dry-run)"),
    "pull_request.count": re.compile(_COMMAND + r"(?:gh pr|glab mr) create\b"),
}
_OPENS_PULL_REQUEST = re.compile(r"mcp__.*__create_(pull|merge)_request")
_SUFFIXES = {
    "Python": "py pyi ipynb",
    "TypeScript": "ts tsx",
    "JavaScript": "js jsx mjs cjs",
    "Go": "go",
    "Rust": "rs",
    "Java": "java",
    "Kotlin": "kt",
    "Swift": "swift",
    "Ruby": "rb",
    "C": "c h",
    "C++": "cc cpp hpp",
    "C#": "cs",
    "PHP": "php",
    "Shell": "sh bash",
    "SQL": "sql",
    "HTML": "html",
    "CSS": "css",
    "Markdown": "md",
    "JSON": "json",
    "YAML": "yaml yml",
}
_LANGUAGES = {f".{suffix}": name for name, each in _SUFFIXES.items() for suffix in each.split()}


@dataclass
class _Followed:
    call: PendingCall
    span: Span
    decider: Decider | None = None
    waiting: Span | None = None
    running: Span | None = None

    @property
    def facts(self) -> Facts:
        return {"tool_name": tool_name(self.call.tool), "tool_use_id": self.call.id}


class Calls(Watch):
    def __init__(self, reporter: Reporter) -> None:
        super().__init__(reporter)
        self._open: dict[str, _Followed] = {}

    def follow(self, call: PendingCall) -> _Followed:
        if call.id not in self._open:
            span = self.report.calls[call.id] = self.report.begin("tool")
            self._open[call.id] = _Followed(call, span)
        return self._open[call.id]

    def see(self, news: r.Record | h.Happening) -> None:
        match news:
            case h.UserAsked(call):
                it = self.follow(call)
                it.waiting = it.waiting or self.report.begin("tool.blocked_on_user", it.span)
            case h.CallDecided(call, approval):
                self._decided(self.follow(call), approval.decider, approval.refusal)
            case r.CallStarted() if not (call := self.session.state.calls[news.call]).is_users:
                it = self.follow(call)
                it.running = self.report.begin("tool.execution", it.span)
            case r.CallEnded() if news.call in self._open:
                del self.report.calls[news.call]
                self._ended(self._open.pop(news.call), news)
            case r.CallEnded(outcome="failed"):
                self.report.debug("tools", "failed", {"tool_use_id": news.call, "error": news.text})

    def _decided(self, it: _Followed, decider: Decider, refusal: str) -> None:
        report, given, it.decider = self.report, it.call.input, decider
        decision = {"decision": "reject" if refusal else "accept", "source": decider}
        details = {
            "tool_input": Private(as_json(given)),
            "reason": Private(refusal) if refusal else None,
        }
        report.event("permissions", "tool_decision", {**it.facts, **decision, **details})
        if it.waiting:
            report.end(it.waiting, {**it.facts, **decision})
        if it.call.tool in _EDITORS:
            path = PurePath(str(given.get("file_path") or given.get("notebook_path")))
            facts = {"tool_name": it.call.tool, "language": _LANGUAGES.get(path.suffix, "unknown")}
            report.count("code_edit_tool.decision", 1, {**facts, **decision})

    def _ended(self, it: _Followed, ending: r.CallEnded) -> None:
        report, given, has_succeeded = self.report, as_json(it.call.input), ending.outcome == "done"
        if it.waiting and not it.decider:
            self._decided(it, "user_abort", ending.text)
        if it.running:
            result: Facts = {
                **it.facts,
                "success": has_succeeded,
                "duration_ms": it.running.milliseconds,
                "error_type": None if has_succeeded else ending.outcome,
                "error": None if has_succeeded else Private(ending.text),
            }
            report.end(it.running, result)
            details: Facts = {
                "decision_type": "accept",
                "decision_source": it.decider,
                "tool_input": Private(given),
                "tool_input_size_bytes": len(given.encode(errors="replace")),
                "tool_result_size_bytes": len(ending.text.encode(errors="replace")),
            }
            report.event("tools", "tool_result", {**result, **details})
        content = {"input": given, "output": ending.text}
        private = {name: Private(text, needs="TOOL_CONTENT") for name, text in content.items()}
        report.attach(it.span, "tool.output", private)
        names = {"file_path": "file_path", "command": "full_command", "skill": "skill_name"}
        subjects = {names[key]: Private(str(v)) for key, v in it.call.input.items() if key in names}
        report.end(it.span, {**it.facts, **subjects})
        if has_succeeded:
            self._count_work(it.call, ending)

    def _count_work(self, call: PendingCall, ending: r.CallEnded) -> None:
        report, model = self.report, self.session.world.model.id
        if diff := ending.diff:
            for kind, sign in (("added", "+"), ("removed", "-")):
                report.count(
                    "lines_of_code.count", diff.count(sign), {"type": kind, "model": model}
                )
        if call.tool == "Bash":
            for name, pattern in _ACHIEVEMENTS.items():
                report.count(name, len(pattern.findall(call.input["command"][:4000])), {})
        elif _OPENS_PULL_REQUEST.fullmatch(call.tool):
            report.count("pull_request.count", 1, {})
