"""Reporting on the session itself: its prompts, turns, modes and compactions."""

import time
import traceback

import roost
from roost.app.engine import happenings as h
from roost.app.engine.features.monitoring.privacy import REDACTED, Facts, Private
from roost.app.engine.features.monitoring.reporter import Reporter, Watch, milliseconds_since
from roost.app.protocol import records as r
from roost.app.protocol.topics.prompt import Mention, MentionsRead


class Turns(Watch):
    def __init__(self, reporter: Reporter) -> None:
        super().__init__(reporter)
        self._mode = self.session.configured.mode
        self._interaction: Facts = {}
        self._interactions = 0
        self._compaction: tuple[str, int, float] | None = None

    def opened(self) -> None:
        session, settings = self.session, self.session.world.settings
        if session.history.is_new:
            self.report.count("session.count", 1, {"start_type": "fresh"})
        facts = {
            "id": session.id,
            "version": roost.__version__,
            "directory": session.launch.directory,
            "model": session.configured.model,
            "mode": self._mode,
            "endpoint": session.world.client.endpoint.url,
            "trust": settings.trust.name.lower(),
            "settings": ", ".join(dict.fromkeys(entry.source for entry in settings.entries)),
        }
        self.report.debug("session", "opened", facts)
        for warning in settings.warnings:
            self.report.debug("session", "notice", {"level": "warning", "text": warning})

    def see(self, news: r.Record | h.Happening) -> None:
        report = self.report
        match news:
            case h.CompactionStarted():
                self._compaction = news.trigger, self.session.context.tokens, time.time()
            case r.Compacted() if self._compaction:
                self._compacted(*self._compaction)
            case r.Noticed():
                report.debug("session", "notice", {"level": news.level, "text": news.text})
            case h.BugCaught():
                report.export("internal_error", {"error_name": type(news.error).__name__})
                stack = "".join(traceback.format_exception(news.error, limit=-6))
                report.debug("session", "internal_error", {"traceback": stack})
        if isinstance(news, r.Record) and not self.session.parent:
            self._follow_user(news)

    def _follow_user(self, record: r.Record) -> None:
        report = self.report
        if self.session.state.turn_began and not report.turn:
            self._interactions += 1
            self._interaction = {}
            report.turn = report.begin("interaction")
        match record:
            case r.SessionReopened():
                report.count("session.count", 1, {"start_type": "resume"})
            case r.Prompted():
                text, length = Private(record.text, REDACTED, "USER_PROMPTS"), len(record.text)
                report.event("session", "user_prompt", {"prompt": text, "prompt_length": length})
                first: Facts = {"user_prompt": text, "user_prompt_length": length}
                self._interaction = self._interaction or first
            case MentionsRead():
                for mention in record.mentions:
                    facts: Facts = {
                        "mention_type": _kind_of(mention),
                        "success": not mention.has_failed,
                    }
                    report.event("session", "at_mention", facts)
            case r.Configured() if record.mode != self._mode:
                change, self._mode = {"from_mode": self._mode, "to_mode": record.mode}, record.mode
                report.event("permissions", "permission_mode_changed", change)
            case r.TurnEnded():
                self._turn_ended(record)

    def _turn_ended(self, ending: r.TurnEnded) -> None:
        report = self.report
        report.debug("session", "turn_ended", {"outcome": ending.outcome, "why": ending.message})
        if turn := report.turn:
            report.count("active_time.total", turn.milliseconds / 1000, {"type": "cli"})
            facts = {
                "interaction.sequence": self._interactions,
                "interaction.duration_ms": turn.milliseconds,
                "success": ending.outcome != "failed",
            }
            report.end(turn, {**self._interaction, **facts})
            report.turn = None

    def _compacted(self, trigger: str, tokens: int, began: float) -> None:
        facts: Facts = {
            "trigger": trigger,
            "success": True,
            "duration_ms": milliseconds_since(began),
            "pre_tokens": tokens,
            "post_tokens": self.session.context.tokens,
        }
        self.report.event("session", "compaction", facts)


def _kind_of(mention: Mention) -> str:
    if mention.summary == "named":
        return "agent"
    if "://" in mention.subject:
        return "mcp_resource"
    return "directory" if mention.summary.endswith(("entry", "entries")) else "file"
