"""Reporting on requests to the model."""

import asyncio
import json
from typing import Any
from uuid import uuid4

from roost.app.config.files import make_private_folder, replace_file
from roost.app.engine import happenings as h
from roost.app.engine.features.monitoring.privacy import REDACTED, Facts, Private, as_json
from roost.app.engine.features.monitoring.reporter import Reporter, Watch, milliseconds_since
from roost.app.engine.features.monitoring.telemetry import Telemetry
from roost.app.model.stream import Reply, is_thinking
from roost.app.protocol.records import Record


class Requests(Watch):
    def __init__(self, reporter: Reporter) -> None:
        super().__init__(reporter)
        self.unsent_bodies: set[asyncio.Task[None]] = set()

    def see(self, news: Record | h.Happening) -> None:
        match news:
            case h.RequestSent(attempt, body):
                facts = {**self._about(attempt), "attempt": attempt.number, "bytes": len(body)}
                self.report.debug("api", "sending", facts)
                self._report_body("request", attempt, body)
            case h.RequestCharged(attempt, reply):
                self._charged(attempt, reply)
            case h.RequestFailed(attempt, error):
                facts = {**self._about(attempt), "error": str(error), "status_code": error.status}
                self._conclude("api_error", attempt, {**facts, "success": False})
            case h.RequestAbandoned(attempt, error) if attempt.number > 1:
                facts = {
                    "model": attempt.model,
                    "error": str(error),
                    "status_code": error.status,
                    "total_attempts": attempt.number,
                    "total_retry_duration_ms": milliseconds_since(attempt.first_began),
                }
                self.report.event("api", "api_retries_exhausted", facts)

    def _about(self, attempt: h.Attempt) -> Facts:
        own = "subagent" if self.session.parent else "main"
        return {
            "model": attempt.model,
            "query_source": "auxiliary" if attempt.is_aside else own,
            "effort": None if attempt.is_aside else self.session.effort,
            "agent.name": self.report.agent_name,
        }

    def _conclude(self, event: str, attempt: h.Attempt, facts: Facts) -> None:
        span = self.report.begin("llm_request", at=attempt.began)
        facts = {**facts, "attempt": attempt.number, "duration_ms": span.milliseconds}
        self.report.event("api", event, facts)
        conventions = {"gen_ai.system": "anthropic", "gen_ai.request.model": attempt.model}
        self.report.end(span, {**facts, **conventions})

    def _charged(self, attempt: h.Attempt, reply: Reply) -> None:
        report, about = self.report, self._about(attempt)
        usage, cost = reply.spend.usage, reply.spend.cost
        tokens = {
            ("input", "input_tokens"): usage.input,
            ("output", "output_tokens"): usage.output,
            ("cacheRead", "cache_read_tokens"): usage.cache_read,
            ("cacheCreation", "cache_creation_tokens"): usage.cache_write,
        }
        for (kind, _), count in tokens.items():
            report.count("token.usage", count, {**about, "type": kind})
        report.count("cost.usage", cost or 0, about)
        counts = {name: count for (_, name), count in tokens.items()}
        ending: Facts = {"cost_usd": cost, "stop_reason": reply.stop_reason, "success": True}
        self._conclude("api_request", attempt, {**about, **counts, **ending})
        if text := reply.text:
            response = Private(text, REDACTED, "ASSISTANT_RESPONSES")
            facts = {**about, "response": response, "response_length": len(text)}
            report.event("api", "assistant_response", facts)
        if reply.stop_reason == "refusal":
            category = reply.stop_details.get("category")
            why = {"has_category": bool(category), "category": category and Private(category)}
            report.event("api", "api_refusal", {**about, **why})
        body = {"content": reply.content, "stop_reason": reply.stop_reason, "usage": counts}
        self._report_body("response", attempt, {"model": attempt.model, **body})

    def _report_body(self, kind: str, attempt: h.Attempt, body: bytes | dict[str, Any]) -> None:
        async def send(telemetry: Telemetry, about: Facts) -> None:
            try:
                facts = await asyncio.to_thread(_body_facts, telemetry, kind, body)
            except OSError as error:
                trouble = f"OTEL_LOG_RAW_API_BODIES: cannot write to {telemetry.bodies_folder}"
                self.session.main.live.advise(f"{trouble}: {error.strerror}.")
            else:
                self.report.export(f"api_{kind}_body", {**about, **facts})

        if (telemetry := self.report.telemetry) and telemetry.wants_bodies:
            task = self.session.chores.start(send(telemetry, self._about(attempt)))
            self.unsent_bodies.add(task)
            task.add_done_callback(self.unsent_bodies.discard)


def _body_facts(telemetry: Telemetry, kind: str, body: bytes | dict[str, Any]) -> Facts:
    def cleaned(value: Any) -> Any:
        # Masking each string, rather than the whole, leaves the JSON valid.
        match value:
            case {"type": _} if is_thinking(value):
                return {"type": value["type"], "thinking": REDACTED}
            case dict():
                return {key: cleaned(each) for key, each in value.items()}
            case list():
                return list(map(cleaned, value))
        return telemetry.mask(value) if isinstance(value, str) else value

    text = as_json(cleaned(json.loads(body) if isinstance(body, bytes) else body))
    if telemetry.bodies_folder:
        path = make_private_folder(telemetry.bodies_folder) / f"{uuid4()}.{kind}.json"
        replace_file(path, data := text.encode())
        return {"body_ref": str(path), "body_length": len(data)}
    is_cut = len(text) > telemetry.limit
    return {"body": text[: telemetry.limit], "body_length": len(text), "body_truncated": is_cut}
