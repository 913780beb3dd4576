"""The fold of one turn that print mode reports."""

import time
from typing import Any
from uuid import uuid4

from roost.app.protocol import records as r
from roost.app.protocol.requests import ModelTotal
from roost.app.protocol.text import excerpt
from roost.app.protocol.topics.extensions import CallDeferred
from roost.app.protocol.usage import Spend, Usage

_ERROR_SUBTYPES = {
    "max_turns": "error_max_turns",
    "interrupted": "error_during_execution",
    "declined": "error_during_execution",
}


class Outcome:
    def __init__(self, session: str) -> None:
        self.session = session
        self.answer = ""
        self.ending: r.TurnEnded | None = None
        self._began = time.monotonic()
        self._last: r.Replied | None = None
        self._has_begun = False
        self._deferred: CallDeferred | None = None
        self._replies = 0
        self._api_seconds = 0.0
        self._usage = Usage()
        self._denials: list[dict[str, Any]] = []

    def apply(self, record: r.Record) -> None:
        match record:
            case r.Replied():
                # A reply that was cut off and continued is one answer.
                if not self._last or self._last.stop_reason == "end_turn" or self._last.subjects:
                    self.answer = ""
                self.answer += "".join(b["text"] for b in record.content if b["type"] == "text")
                self._last = record
                self._replies += 1
                self._api_seconds += record.seconds
                self._usage += record.spend.usage
            case r.CallEnded(outcome="denied" | "unjudged") if self._last:
                tool, given = self._call(record.call)
                self._denials.append(
                    {"tool_name": tool, "tool_use_id": record.call, "tool_input": given}
                )
            case CallDeferred():
                self.ending, self._deferred = r.TurnEnded("done"), record
            case r.Prompted() | r.TurnResumed():
                self._has_begun = True
            case r.TurnEnded() if self._has_begun:
                self.ending = record

    def _call(self, call: str) -> tuple[str, dict[str, Any]]:
        assert self._last
        return r.call_in(next(block for block in self._last.content if block.get("id") == call))

    def describe(self, call: str) -> str:
        if not self._last:
            return "The deferred call"
        return f"{self._call(call)[0]}({excerpt(self._last.subjects.get(call, ''), 200)})"

    @property
    def error(self) -> str | None:
        assert self.ending
        if self.ending.outcome == "done":
            return None
        return self.ending.message or f"The turn was {self.ending.outcome}."

    def as_result(self, totals: dict[str, ModelTotal]) -> dict[str, Any]:
        """In the shape of Claude Code's `result`, so that scripts carry over."""
        assert self.ending
        subtype = _ERROR_SUBTYPES.get(self.ending.outcome, "success")
        result: dict[str, Any] = (
            {"result": self.error or self.answer}
            if subtype == "success"
            else {"errors": [self.error]}
        )
        if self.ending.http_status:
            result["api_error_status"] = self.ending.http_status
        stop_reason = self._last and self._last.stop_reason
        if call := self._deferred:
            stop_reason = "tool_deferred"
            result["deferred_tool_use"] = {"id": call.call, "name": call.tool, "input": call.input}
        return {
            "type": "result",
            "subtype": subtype,
            "is_error": bool(self.error),
            **result,
            "session_id": self.session,
            "uuid": str(uuid4()),
            "duration_ms": round((time.monotonic() - self._began) * 1000),
            "duration_api_ms": round(self._api_seconds * 1000),
            "num_turns": self._replies,
            "stop_reason": stop_reason,
            "total_cost_usd": sum(
                (Spend(cost=total.cost) for total in totals.values()), Spend()
            ).cost,
            "usage": {
                "input_tokens": self._usage.input,
                "output_tokens": self._usage.output,
                "cache_read_input_tokens": self._usage.cache_read,
                "cache_creation_input_tokens": self._usage.cache_write,
            },
            "modelUsage": {
                model: {
                    "inputTokens": total.usage.input,
                    "outputTokens": total.usage.output,
                    "cacheReadInputTokens": total.usage.cache_read,
                    "cacheCreationInputTokens": total.usage.cache_write,
                    "webSearchRequests": total.usage.web_searches,
                    "costUSD": total.cost,
                    "contextWindow": total.context_window,
                    "maxOutputTokens": total.max_output,
                }
                for model, total in totals.items()
            },
            "permission_denials": self._denials,
        }
