"""The turn loop. Each step is chosen from the log alone, so any worker can take the next one."""

from collections import Counter

from roost.app.engine.asking import next_reply
from roost.app.engine.briefing import brief
from roost.app.engine.calls import run_calls
from roost.app.engine.compaction import CompactionRefused, compact, is_nearly_full
from roost.app.engine.feature import Feature
from roost.app.engine.session import Session
from roost.app.model.failures import Kind, ModelError
from roost.app.model.stream import CUT_OFF, Reply
from roost.app.protocol.records import MediaDropped, Prompted, Reminded, ThinkingDropped, TurnEnded

_MOST_CONTINUATIONS = 3
_CONTINUE = (
    "Your last reply was cut off, and any unfinished tool call in it was not run. Continue from "
    "where it stopped. If you were writing a large file, write it in smaller parts."
)


def deliver_queue(session: Session) -> None:
    """Each is in the log already, so a full disk cannot lose one."""
    for queued in list(session.state.queue.values()):
        if queued.kind in ("prompt", "comment"):
            session.record(Prompted(queued.text, queued.id, queued.envelope), even_if_unsaved=True)
        else:
            session.record(Reminded(queued.text, queued.id), even_if_unsaved=True)


class Turn:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._compacted_at: list[int] = []
        self._may_compact = True
        self._setbacks = Counter[object]()
        """How often each thing has gone wrong since the last good reply."""

    async def run(self) -> TurnEnded:
        session, state = self._session, self._session.state
        while True:
            if state.calls and not await run_calls(session):
                return TurnEnded("declined")
            if state.is_shell_only:
                return TurnEnded("done")
            if not session.context.awaits_reply:
                for feature in session.features:
                    await feature.before_stop()
            if not session.context.awaits_reply:
                return TurnEnded("done")
            most = session.launch.flags.max_turns
            if most is not None and state.replies_in_turn >= most:
                return TurnEnded("max_turns", f"Stopped by --max-turns {most}.")
            if (reply := await self._request()) and (ending := await self._after(reply)):
                return ending

    def _may_retry(self, setback: object, times: int = 1) -> bool:
        self._setbacks[setback] += 1
        return self._setbacks[setback] <= times

    def _fail_after(self, retries: int, setback: object, why: str) -> TurnEnded | None:
        return None if self._may_retry(setback, retries) else TurnEnded("failed", why)

    async def _compact(self) -> None:
        """Stops when the context refills at once, because the model would never see its results."""
        replies = self._session.state.replies_in_turn
        self._compacted_at = [*self._compacted_at[-2:], replies]
        if len(self._compacted_at) == 3 and replies - self._compacted_at[0] <= 2:
            raise ModelError(
                Kind.FATAL,
                "The context fills up again right after each summary. The instructions, the prompt "
                "or a tool's result is too large for this model.",
            )
        await compact(self._session)

    async def _request(self) -> Reply | None:
        """None if the conversation had to be mended first."""
        session, context = self._session, self._session.context
        session.world.reload_settings()
        deliver_queue(session)
        for feature in session.features.at(Feature.before_request):
            await feature.before_request()
        deliver_queue(session)
        await brief(session)
        if is_nearly_full(session) and context.has_past and self._may_compact:
            try:
                await self._compact()
                return None
            except CompactionRefused as refusal:
                self._may_compact = False
                session.notice("warning", str(refusal))
        # Some local servers would silently drop the start of the conversation.
        window = session.world.model.context_window
        if session.world.client.endpoint.local and context.tokens > window:
            need = f"This needs about {context.tokens:,} tokens"
            raise ModelError(Kind.FATAL, f"{need}, but the model's context holds {window:,}.")
        try:
            return await next_reply(session)
        except ModelError as error:
            if error.kind is Kind.STALE_THINKING and self._may_retry(error.kind):
                session.record(ThinkingDropped())
            elif error.kind is Kind.MEDIA_REFUSED and context.attachments:
                session.notice("warning", f"Going on without images and documents. {error}")
                session.record(MediaDropped())
            elif error.kind is Kind.TOO_LONG and context.has_past and self._may_retry(error.kind):
                await self._compact()
            else:
                raise
            return None

    async def _after(self, reply: Reply) -> TurnEnded | None:
        """Act on the reply's stop reason. None lets the loop go on."""
        session, reason = self._session, reply.stop_reason
        if reason in ("end_turn", "stop_sequence", "tool_use"):
            self._setbacks.clear()
            if reply.content:
                return None
            return TurnEnded("done", "The model ended its turn without a reply.")
        if reason == "refusal":
            why = ": ".join(filter(None, map(reply.stop_details.get, ("category", "explanation"))))
            advice = "Reword the request, or try another model with /model."
            return TurnEnded(
                "failed",
                f"{reply.model.id} refused to answer{f' ({why})' if why else ''}. {advice}",
            )
        if reason == "schema_enforcement_failed":
            return self._fail_after(1, reason, "The model twice gave a malformed tool call.")
        if reason == "pause_turn":
            return self._fail_after(20, reason, "The server kept pausing the turn.")
        if reason not in ("max_tokens", "model_context_window_exceeded", CUT_OFF):
            return TurnEnded("failed", f"The server stopped the reply early ({reason}).")
        if session.state.calls:
            self._setbacks.clear()
        elif not self._may_retry(CUT_OFF, _MOST_CONTINUATIONS):
            return TurnEnded(
                "failed",
                f"The reply was cut off {_MOST_CONTINUATIONS + 1} times in a row ({reason}).",
            )
        cause = reply.problem or (
            "Part of it was malformed." if reason == CUT_OFF else "It ran out of room."
        )
        session.notice("warning", f"The reply is incomplete. {cause} Asking for the rest.")
        if reason == "model_context_window_exceeded" and not session.state.calls:
            await self._compact()
        session.record(Reminded(_CONTINUE))
        return None
