"""The hooks that tell the user something: Notification and MessageDisplay."""

import asyncio

from roost.app.engine.feature import Feature
from roost.app.engine.features.hooks.runner import Hooks
from roost.app.engine.features.schedules.timetable import Timetable
from roost.app.engine.features.tally import Tally
from roost.app.engine.session import Session
from roost.app.protocol import records as r
from roost.app.protocol.topics.extensions import ReplyRestyled

PATIENCE_SECONDS = {"permission_prompt": 6.0, "idle_prompt": 60.0}


class AttentionHooks(Feature):
    main_only = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._hooks = session.world.feature(Hooks)
        self._turn = 0

    def recorded(self, record: r.Record) -> None:
        match record:
            case r.Prompted():
                self._turn = record.id
            case r.Asked():
                self._if_in_background("agent_needs_input", record.dialog.title)
                self._if_it_lasts("permission_prompt", record.dialog.title, record)
            case r.TurnEnded():
                will_repeat = any(s.is_recurring for s in self.session.history.fold(Timetable))
                if record.outcome in ("done", "failed") and not will_repeat:
                    self._if_in_background("agent_completed", record.message or "It has finished.")
                self._if_it_lasts("idle_prompt", "Roost is waiting for your input.", record)
            case r.Replied() if self._hooks.wants("MessageDisplay"):
                self._hooks.unawaited(self._restyle(record))

    def _if_in_background(self, kind: str, message: str) -> None:
        if self.session.history.fold(Tally).is_background:
            self._notify(kind, message)

    def _if_it_lasts(self, kind: str, message: str, cause: r.Record) -> None:
        async def wait() -> None:
            await asyncio.sleep(PATIENCE_SECONDS[kind])
            question, state = self.session.questions.current, self.session.state
            if isinstance(cause, r.Asked):
                lasts = bool(question and question.id == cause.id)
            else:
                lasts = not state.turn_began and state.last_request <= cause.time
            if lasts:
                self._notify(kind, message)

        if self.session.launch.interactive and self._hooks.wants("Notification"):
            self.session.chores.start(wait())

    def _notify(self, kind: str, message: str) -> None:
        self._hooks.notify("Notification", notification_type=kind, message=message, title="Roost")

    async def _restyle(self, reply: r.Replied) -> None:
        texts = reply.texts
        for index, text in enumerate(texts):
            outcome = await self._hooks.fire(
                "MessageDisplay",
                turn_id=str(self._turn),
                message_id=str(reply.id),
                index=index,
                final=index == len(texts) - 1,
                delta=text,
            )
            if (shown := outcome.last("display_content")) is not None:
                self.session.live.publish(ReplyRestyled(text, shown))
