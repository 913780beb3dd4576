"""Asking a session's question, for as long as the session is asking it."""

import asyncio
from collections.abc import Callable

from roost.app.client.editing_plans import edit_subject
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.line.asking import Asking
from roost.app.line.stage import Handler, Stage
from roost.app.protocol.dialogs import Dialog
from roost.app.protocol.events import Question
from roost.app.protocol.requests import Explain, Respond


def label_for(dialog: Dialog) -> str:
    is_permission = any(choice.action == "confirm:no" for choice in dialog.choices)
    return "Permission Required" if is_permission else "Question"


class Questions:
    def __init__(
        self, stage: Stage, session: SessionClient, leave: Handler, ring: Callable[[], None]
    ) -> None:
        self._stage, self._session = stage, session
        self._leave, self._ring = leave, ring
        self._question: Question | None = None
        self._asking: asyncio.Future[object] | None = None

    def follow(self, question: Question | None) -> None:
        if question != self._question:
            if self._asking:
                self._asking.cancel()
            self._question = question
            self._asking = self._stage.run(self._ask(question)) if question else None

    async def _ask(self, question: Question) -> None:
        session, dialog = self._session, question.dialog
        await self._stage.until_free()
        asking = Asking(self._stage, session.front_end, dialog)
        asking.on_words = self._keep_in_draft
        line = asking.line
        line.actions = {
            "confirm:cycleMode": session.cycle_mode,
            "confirm:toggleExplanation": lambda: dialog.explainable and self._explain(),
            "confirm:editFile": lambda: edit_subject(session, dialog),
            "confirm:copyLink": lambda: bool(dialog.link) and self._copy(dialog.link),
            "session:leave": lambda: not line.has_text and self._leave(),
            **line.actions,
        }
        self._ring()
        try:
            answer = await asking.answer(label_for(dialog))
        except asyncio.CancelledError:
            if session.is_attached and session.status.question != question:
                self._stage.tell("That question is no longer being asked.")
            raise
        # An answer that does not arrive, or that is refused, leaves the question to be asked again.
        self._asking = None
        try:
            await session.request(Respond(session.id, question.id, answer))
        except RoostError:
            self._question = None
            session.on_change()
            raise

    async def _copy(self, link: str) -> None:
        self._stage.tell(await self._session.front_end.copy(link))

    async def _explain(self) -> None:
        self._stage.tell("Asking a model.")
        self._stage.tell(await self._session.request(Explain(self._session.id)))

    def _keep_in_draft(self, words: str) -> None:
        if " " in words.strip():
            self._session.composer.insert(words)
            self._stage.tell("Those words are now in your draft.")
