"""A session's requests to the model, shown as they happen and charged to the session."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace

from roost.app.engine import happenings as h
from roost.app.engine.calls import parse_call
from roost.app.engine.session import Session
from roost.app.model.failures import ModelError
from roost.app.model.receive import Observer
from roost.app.model.request import Prompt
from roost.app.model.retry import Retries
from roost.app.model.stream import Reply, ReplyReader
from roost.app.model.table import Model
from roost.app.protocol.events import StreamKind
from roost.app.protocol.records import Replied, Spent, call_in
from roost.app.protocol.topics.scripts import ApiEventArrived, RequestRetried
from roost.app.tools.errors import ToolError

_USELESS = ("refusal", "schema_enforcement_failed")


class _Charging(Observer):
    is_aside = True

    def __init__(self, session: Session) -> None:
        self._session, now = session, time.time()
        self.attempt = h.Attempt("", 0, self.is_aside, now, now)

    @property
    def urgency(self) -> int:
        main = self._session.main
        return 2 if main.is_attended() else bool(main.live.watchers)

    def sending(self, model: str, body: bytes) -> None:
        number = self.attempt.number + 1
        self.attempt = replace(self.attempt, model=model, number=number, began=time.time())
        self._session.note(h.RequestSent(self.attempt, body))

    def failed(self, error: ModelError) -> None:
        self._session.note(h.RequestFailed(self.attempt, error))

    def gave_up(self, error: ModelError) -> None:
        self._session.note(h.RequestAbandoned(self.attempt, error))

    def discarded(self, reply: Reply) -> None:
        if reply.spend.usage.sent:
            self._session.note(h.RequestCharged(self.attempt, reply))
            self._session.record(Spent(reply.model.id, reply.spend), even_if_unsaved=True)

    def waiting(self, reason: str) -> None:
        live = self._session.live
        live.doing(live.activity, self._session.mask(reason))
        if reason:
            live.flush()  # Or a quick retry would pass unseen.

    def retrying(self, retries: Retries, seconds: float, error: ModelError) -> None:
        self._session.caller.tell(RequestRetried(*retries.progress, seconds, error.status))

    async def back_off(self, seconds: float) -> None:
        await self._session.gate.rest(seconds)

    def warned(self, text: str) -> None:
        self._session.notice("warning", text)


class _Showing(_Charging):
    is_aside = False
    reader: ReplyReader | None = None

    @property
    def is_watched(self) -> bool:
        return bool(self._session.live.watchers) or not self._session.launch.interactive

    async def look_away(self, seconds: float) -> None:
        await super().look_away(seconds)
        await self._session.gate.readers.enter()

    def began(self, reader: ReplyReader) -> None:
        self.reader, session = reader, self._session
        if session.launch.flags.include_partial_messages and not session.parent:
            reader.on_event = lambda event: session.caller.tell(ApiEventArrived(event))

    def streamed(self, block: int, kind: StreamKind, text: str) -> None:
        self._session.live.stream(block, kind, text)

    def calling(self, tool: str) -> None:
        self._session.live.doing(f"Preparing {tool}")

    def discarded(self, reply: Reply) -> None:
        self.reader = None
        self._session.live.end_stream(discard=True)
        super().discarded(reply)


async def next_reply(session: Session) -> Reply:
    """Ask for the conversation's next reply and record it. If interrupted, keep what arrived."""
    observer, began = _Showing(session), time.monotonic()

    def keep(reply: Reply) -> None:
        if not reply.content or reply.stop_reason in _USELESS:
            observer.discarded(reply)
            return
        session.note(h.RequestCharged(observer.attempt, reply))
        seconds = round(time.monotonic() - began, 3)
        session.record(
            Replied(
                reply.model.id,
                reply.content,
                reply.stop_reason,
                reply.spend,
                seconds,
                _subjects(session, reply),
            )
        )
        session.live.end_stream(discard=False)

    async with session.gate.work():
        session.live.doing("Waiting for the model")
        prompt = session.tuned(session.context.prompt(session.effort))
        try:
            reply = await session.world.client.complete(prompt, session.world.model, observer)
        except asyncio.CancelledError:
            if observer.reader:
                keep(observer.reader.reply(keep_unfinished_text=True))
            raise
        finally:
            observer.reader = None  # The two refer to each other, and the reader can be large.
        keep(reply)
    return reply


async def ask_aside(session: Session, prompt: Prompt, model: Model) -> Reply:
    """A request that is no part of the conversation."""
    for feature in session.features:
        await feature.before_aside()
    observer = _Charging(session)
    async with session.gate.work():
        reply = await session.world.client.complete(prompt, model, observer)
    observer.discarded(reply)
    return reply


def _subjects(session: Session, reply: Reply) -> dict[str, str]:
    subjects = {}
    for block in reply.content:
        if block["type"] == "tool_use":
            with suppress(ToolError):
                subjects[block["id"]] = parse_call(session, *call_in(block)).subject(session.world)
    return subjects
