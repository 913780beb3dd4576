"""The fold of one turn that print mode reports."""

import time
from typing import TYPE_CHECKING, Any

import msgspec

from roost.app.headless.printer import Frame
from roost.app.protocol import records as r
from roost.app.protocol.requests import ModelTotal
from roost.app.protocol.text import excerpt
from roost.app.protocol.topics.extensions import CallDeferred
from roost.app.protocol.usage import Spend, Usage

if TYPE_CHECKING:
    from roost.app.headless.schema import Schema

REFUSED: r.TurnOutcome = "declined"
"""Also stands for a prompt that never began a turn."""
# The result's `subtype` and `terminal_reason`.
_LABELS: dict[r.TurnOutcome, tuple[str, str]] = {
    "done": ("success", "completed"),
    "failed": ("success", "api_error"),
    "max_turns": ("error_max_turns", "max_turns"),
    "max_budget": ("error_max_budget_usd", "budget_exhausted"),
    "interrupted": ("error_during_execution", "aborted_streaming"),
    "declined": ("error_during_execution", "aborted_tools"),
}


class Outcome:
    def __init__(self) -> None:
        self.answer = ""
        self.ending: r.TurnEnded | None = None
        self.has_begun = False
        self.prompts: list[str] = []
        """The uuids of the messages that it answers."""
        self.began: float | None = None
        self._last: r.Replied | None = None
        self._deferred: CallDeferred | None = None
        self._replies = 0
        self._api_seconds = 0.0
        self._usage = Usage()
        self._denials: list[dict[str, Any]] = []
        self._was_in_call = self._is_command = False

    def begin(self) -> None:
        self.has_begun, self.began = True, self.began or time.monotonic()

    def apply(self, record: r.Record) -> None:
        match record:
            case r.Replied():
                self._hear(record)
            case r.CallEnded(outcome="denied" | "unjudged") if self._last:
                tool, given = self._call(record.call)
                self._denials.append(
                    {"tool_name": tool, "tool_use_id": record.call, "tool_input": given}
                )
            case r.CallEnded(outcome="interrupted"):
                self._was_in_call = self.has_begun
            case CallDeferred():
                self.ending, self._deferred = r.TurnEnded("done"), record
            case r.Prompted():
                if record.envelope and record.envelope.uuid not in self.prompts:
                    self.prompts.insert(-1, record.envelope.uuid)
                self._is_command = record.text.startswith("/") and not record.is_verbatim
                self.begin()
            case r.TurnResumed():
                self.begin()
            case r.TurnEnded(outcome="done") if self._is_command and not self._last:
                self.ending, self.answer = record, record.message
            case r.TurnEnded() if self.has_begun:
                self.ending = record

    def _hear(self, reply: r.Replied) -> None:
        # A reply that was cut off and continued is one answer.
        if not self._last or self._last.stop_reason == "end_turn" or self._last.subjects:
            self.answer = ""
        self.answer += "".join(reply.texts)
        self._last = reply
        self._replies += 1
        self._api_seconds += reply.seconds
        self._usage += reply.spend.usage

    def _call(self, call: str) -> tuple[str, dict[str, Any]]:
        assert self._last
        return r.call_in(next(block for block in self._last.content if block.get("id") == call))

    def describe(self, call: str) -> str:
        if not self._last:
            return "The deferred call"
        return f"{self._call(call)[0]}({excerpt(self._last.subjects.get(call, ''), 200)})"

    def as_result(self, totals: dict[str, ModelTotal], schema: "Schema | None") -> Frame:
        """In the shape of Claude Code's `result`, so that scripts carry over."""
        cost = sum((Spend(cost=total.cost) for total in totals.values()), Spend()).cost
        result = {
            "type": "result",
            "duration_ms": round((time.monotonic() - (self.began or time.monotonic())) * 1000),
            "duration_api_ms": round(self._api_seconds * 1000),
            "num_turns": self._replies,
            "stop_reason": self._last and self._last.stop_reason,
            **self._verdict(schema),
            "total_cost_usd": cost,
            "usage": usage_fields(self._usage),
            "modelUsage": {model: _total_fields(total) for model, total in totals.items()},
            "permission_denials": self._denials,
        }
        if self.prompts:
            result |= {"user_message_uuid": self.prompts[-1], "user_message_uuids": self.prompts}
        return result

    def _verdict(self, schema: "Schema | None") -> Frame:
        ending = self.ending
        assert ending
        subtype, reason = _LABELS[ending.outcome]
        error = ending.message or f"The turn was {ending.outcome}."
        verdict: Frame = {
            "subtype": subtype,
            "is_error": ending.outcome != "done",
            "terminal_reason": "aborted_tools" if self._was_in_call else reason,
        }
        if not self.has_begun:
            del verdict["terminal_reason"]
        if call := self._deferred:
            deferred = {"id": call.call, "name": call.tool, "input": call.input}
            why = dict.fromkeys(("stop_reason", "terminal_reason"), "tool_deferred")
            return verdict | why | {"result": self.answer, "deferred_tool_use": deferred}
        if ending.outcome == "done" and schema and self.has_begun:
            return verdict | _structured(schema, self.answer)
        if ending.outcome == "done":
            return verdict | {"result": self.answer}
        if ending.outcome == "failed":
            status = {"api_error_status": ending.http_status} if ending.http_status else {}
            return verdict | {"result": error} | status
        # An answer that was paid for is given, even if it took the run past its budget.
        is_whole = ending.outcome == "max_budget" and self._last and not self._last.subjects
        return verdict | {"errors": [error]} | ({"result": self.answer} if is_whole else {})


def _structured(schema: "Schema", answer: str) -> Frame:
    if problem := schema.problem_with(answer):
        return {
            "subtype": "error_max_structured_output_retries",
            "is_error": True,
            "terminal_reason": "structured_output_retry_exhausted",
            "errors": [f"The answer does not fit --json-schema: {problem}"],
        }
    value = schema.read(answer)
    return {"result": msgspec.json.encode(value).decode(), "structured_output": value}


def usage_fields(usage: Usage) -> Frame:
    return {
        "input_tokens": usage.input,
        "output_tokens": usage.output,
        "cache_read_input_tokens": usage.cache_read,
        "cache_creation_input_tokens": usage.cache_write,
    }


def _total_fields(total: ModelTotal) -> Frame:
    return {
        "inputTokens": total.usage.input,
        "outputTokens": total.usage.output,
        "cacheReadInputTokens": total.usage.cache_read,
        "cacheCreationInputTokens": total.usage.cache_write,
        "webSearchRequests": total.usage.web_searches,
        "costUSD": total.cost,
        "contextWindow": total.context_window,
        "maxOutputTokens": total.max_output,
    }
