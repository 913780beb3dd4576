"""One session's use of a pipeline: who it says it is, and how much it tells."""

import asyncio
import itertools
import os
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import roost
from roost.app.config.env import number, switch
from roost.app.config.errors import RoostError
from roost.app.config.files import editing_object, read_object
from roost.app.config.installation import extra_command
from roost.app.engine.features.monitoring.destination import Destination
from roost.app.engine.features.monitoring.privacy import (
    Facts,
    Private,
    Value,
    consents_in,
    masked,
    secrets_in,
)
from roost.app.engine.session import Session
from roost.app.model.client import load_sdk

if TYPE_CHECKING:
    from roost.app.engine.features.monitoring.sdk.pipeline import Pipeline


class Telemetry:
    def __init__(self, session: Session, destination: Destination) -> None:
        """Blocks."""
        env, launch = session.world.settings.env, session.launch
        self._session, self._secrets, self._consents = session, secrets_in(env), consents_in(env)
        self._sequence = itertools.count()
        self._patience = number(env, "CLAUDE_CODE_OTEL_SHUTDOWN_TIMEOUT_MS", 2_000) / 1000
        self.limit = number(env, "CLAUDE_CODE_OTEL_CONTENT_MAX_LENGTH", 60 * 1024)
        bodies = env.get("OTEL_LOG_RAW_API_BODIES", "")
        kind, _, folder = bodies.partition(":")
        is_filed = kind == "file" and folder
        self.bodies_folder = launch.paths.expand(folder, session.world.root) if is_filed else None
        self.wants_bodies = bool(is_filed) or switch(env, "OTEL_LOG_RAW_API_BODIES")
        # A terminal's variable may be left over from anything, but a script's is meant.
        self.traceparent = "" if launch.interactive else env.get("TRACEPARENT", "")
        self._identity = {**dict(destination.resource), **_identity_of(session)}
        self._counts_by_session = switch(env, "OTEL_METRICS_INCLUDE_SESSION_ID", True)
        self.pipeline = _join(destination)

    def mask(self, text: str, limit: int | None = None) -> str:
        return masked(self._session.mask(text), self._secrets, limit)

    def told(self, facts: Facts) -> dict[str, Value]:
        """What may be exported of `facts`."""
        told: dict[str, Value] = {}
        for name, value in facts.items():
            if isinstance(value, Private):
                is_allowed = value.needs in self._consents
                value = self.mask(value.text, self.limit) if is_allowed else value.otherwise
            elif isinstance(value, str):
                value = self.mask(value)
            if value is not None:
                told[name] = value
        return told

    def count(self, name: str, amount: float, facts: Facts) -> None:
        attributes = {**self._identity, **self.told(facts)}
        if not self._counts_by_session:
            del attributes["session.id"]
        self.pipeline.count(name, amount, attributes)

    def event(self, name: str, facts: Facts, during: Any) -> None:
        stamp: dict[str, Value] = {
            "event.name": name,
            "event.timestamp": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "event.sequence": next(self._sequence),
        }
        self.pipeline.emit(name, {**self._identity, **stamp, **self.told(facts)}, during)

    def end(self, span: Any, facts: Facts) -> None:
        if span.is_recording():
            told = {**self._identity, **self.told(facts)}
            self.pipeline.end(span, told, has_failed=facts.get("success") is False)

    async def close(self) -> None:
        await asyncio.to_thread(self.pipeline.leave, self._patience)


def _join(destination: Destination) -> "Pipeline":
    # The two SDKs share libraries, which are not safe to import from two threads at once.
    load_sdk().result()
    try:
        pipeline: Pipeline = import_module(f"{__package__}.sdk.pipeline").Pipeline.join(destination)
    except ImportError:
        raise RoostError(f"It needs the otel extra: {extra_command('otel')}") from None
    return pipeline


def _identity_of(session: Session) -> dict[str, str]:
    env, launch = session.world.settings.env, session.launch
    identity = {
        "session.id": session.id,
        "user.id": _anonymous_id(launch.paths.telemetry),
        "terminal.type": env.get("TERM_PROGRAM") or env.get("TERM") or "non-interactive",
    }
    if switch(env, "OTEL_METRICS_INCLUDE_VERSION"):
        identity["app.version"] = roost.__version__
    if switch(env, "OTEL_METRICS_INCLUDE_ENTRYPOINT"):
        usual = "cli" if launch.interactive else "sdk-cli"
        identity["app.entrypoint"] = env.get("CLAUDE_CODE_ENTRYPOINT") or usual
    return identity


def _anonymous_id(path: Path) -> str:
    if known := read_object(path).get("userId"):
        return str(known)
    with editing_object(path) as stored:
        return str(stored.setdefault("userId", os.urandom(32).hex()))
