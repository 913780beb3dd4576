"""One session: its transcript, what it is doing, its question and the prompt."""

import asyncio
import time
from pathlib import Path
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from roost.app.client.commands.entering import enter
from roost.app.client.composing.session import SessionComposer
from roost.app.client.editing_plans import edit_subject
from roost.app.client.loops import cancel_waiting_loops
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.protocol import requests as q
from roost.app.protocol.text import printable
from roost.keymaps.actions import key_for
from roost.widgets.activity import ActivityLine
from roost.widgets.checklist import ChecklistView
from roost.widgets.composer_view import ComposerView
from roost.widgets.prompt import Prompt
from roost.widgets.question_slot import QuestionSlot
from roost.widgets.row_view import RowView
from roost.widgets.scrolling import Scrolling
from roost.widgets.status_bar import StatusBar
from roost.widgets.task_keys import TaskKeys
from roost.widgets.transcript import TranscriptView
from roost.widgets.viewer import Viewer

if TYPE_CHECKING:
    from roost.widgets.dialog import DialogView

# A frame repaints the whole pane, so a burst of events must not cause one each.
_FRAME_SECONDS = 1 / 15


class SessionPane(Scrolling, TaskKeys):
    key_contexts = ("Task", "Scroll")

    def __init__(self, session: SessionClient) -> None:
        super().__init__()
        self.session = session
        self.composer = SessionComposer(session)
        self.prompt = Prompt(self.composer)
        self.transcript = TranscriptView(session)
        self.slot = QuestionSlot(self.prompt)
        self.viewer = Viewer(self, session, self.transcript)
        self.checklist = ChecklistView()
        self._activity = ActivityLine()
        self._delay, self._queue = Static(id="delay"), Static(id="queue")
        self._composer = ComposerView(self.prompt)
        self._next_frame = 0.0
        self._is_frame_due = False
        self.session_name = ""
        self._is_stale = False
        """More has changed than the text of a reply."""

    def compose(self) -> ComposeResult:
        yield from (
            self.transcript,
            self._activity,
            self.checklist,
            self._delay,
            self._queue,
            self.slot,
            self._composer,
            self.viewer,
        )

    def on_mount(self) -> None:
        self.session.on_change, self.session.on_stream = self._note_change, self._schedule_frame
        self.call_next(self._sync)
        self.set_title(Path(self.session.status.directory).name)

    def on_unmount(self) -> None:
        self.session.on_change = self.session.on_stream = lambda: None

    def take_keys(self) -> None:
        if self.viewer.is_open:
            self.screen.set_focus(self.viewer, scroll_visible=False)
        else:
            self.prompt.take_focus(self.screen)
            self.slot.set_live(True)

    def give_up_keys(self) -> None:
        self.slot.set_live(False)

    def appear(self) -> None:
        self._sync()

    def disappear(self) -> None:
        self._activity.rest()

    def describe(self, footer: StatusBar) -> None:
        footer.sync(self.session.status)

    @property
    def has_draft(self) -> bool:
        return self.prompt.has_text

    def cancel(self) -> bool:
        prompt, view = self.prompt, self.transcript.view
        if selected := prompt.selected_text or (
            view.selection and view.selection.text(view.viewport)
        ):
            self.post_message(RowView.Selected(selected))
            view.clear_selection()
            self.composer.unselect()
        elif self.session.is_working and not self.session.outage:
            self.interrupt()
        elif prompt.has_text:
            self.composer.clear()
            self.flash(f"Cleared. {key_for('chat:undo')} brings it back.")
        else:
            return False
        return True

    def report(self, error: Exception) -> None:
        self.session.note("error", str(error))

    def on_resize(self) -> None:
        self.show_name()
        if self.slot.view:
            self.slot.view.fit()

    def _note_change(self) -> None:
        self.composer.follow_session()
        self._is_stale = True
        self._schedule_frame()

    def _schedule_frame(self) -> None:
        if not self._is_frame_due and self.display:
            self._is_frame_due = True
            asyncio.get_running_loop().call_later(
                self._next_frame - time.monotonic(), self.call_next, self._draw_frame
            )

    def _draw_frame(self) -> None:
        self._is_frame_due, self._next_frame = False, time.monotonic() + _FRAME_SECONDS
        if self._is_stale:
            self._sync()
        elif self.display:
            self.transcript.sync()
            self.on_row_view_scrolled()

    def _sync(self) -> None:
        self._is_stale = False
        if not (self.display and self._activity.is_mounted):
            return
        session, status = self.session, self.session.status
        self.transcript.sync()
        self.checklist.sync(status)
        self.slot.show(None if session.outage else status.question)
        self.show_name()
        self._tuck_prompt()
        _set_text(self._delay, session.outage or status.delay or status.caution)
        self.on_row_view_scrolled()
        self.post_message(self.Synced())

    def show_name(self) -> None:
        """A narrow screen has no border for a title, so the prompt or the question bears it."""
        is_narrow = self.is_attached and self.screen.has_class("-narrow")
        name = printable(self.session_name) if is_narrow else ""
        # Textual spaces a title only from a border that has corners.
        for box, label in ((self._composer, name and f" {name} "), (self.slot.view, name)):
            if box and (box._border_subtitle or Content()).plain != label:
                box.border_subtitle = Content(label)

    def _tuck_prompt(self) -> None:
        is_asking = self.slot.question is not None
        is_in_use = self.prompt.has_text or self.composer.dictation.recording
        self._composer.set_class(is_asking and not is_in_use, "-tucked")
        self._activity.display = not is_asking
        queued = (f"queued: {' '.join(text[:200].split())}" for text in self.composer.queue)
        _set_text(self._queue, "\n".join(queued))

    def interrupt(self) -> None:
        if self.session.is_working:
            self.act(self.session.request(q.Interrupt(self.session.id)))

    def submit(self, text: str) -> None:
        self.composer.send(text)

    def action_chat_cancel(self) -> None:
        if self.session.is_working:
            self.interrupt()
        else:
            self.act(cancel_waiting_loops(self.session))

    def action_command(self, name: str) -> None:
        self.act(enter(self.session, name))

    def action_chat_cycle_mode(self) -> None:
        self.act(self.session.cycle_mode())

    def on_prompt_submitted(self) -> None:
        self.action_scroll_bottom()
        self._tuck_prompt()

    def on_prompt_changed(self) -> None:
        self.transcript.view.clear_selection()
        self._tuck_prompt()

    def on_dialog_view_answered(self, message: "DialogView.Answered") -> None:
        if (
            message.view is self.slot.view
            and not message.view.disabled
            and (question := self.slot.question)
        ):
            self.slot.disarm()
            self.act(self._respond(q.Respond(self.session.id, question.id, message.answer)))

    async def _respond(self, request: q.Respond) -> None:
        try:
            await self.session.request(request)
        except RoostError:
            self.slot.arm_soon()
            raise

    def on_dialog_view_acted(self, message: "DialogView.Acted") -> None:
        if message.action == "confirm:cycleMode":
            self.act(self.session.cycle_mode())
        elif message.action == "confirm:toggleExplanation" and (view := self.slot.view):
            self.act(self._toggle_explanation(view))
        elif message.action == "confirm:editFile" and (question := self.slot.question):
            self.act(edit_subject(self.session, question.dialog))
        elif message.action == "confirm:copyLink" and (question := self.slot.question):
            self.act(self._copy(question.dialog.link))

    async def _copy(self, link: str) -> None:
        self.flash(await self.session.front_end.copy(link))

    async def _toggle_explanation(self, view: "DialogView") -> None:
        if view.is_explained:
            view.explain(None)
            return
        view.explain("Asking a model…")
        try:
            explanation = await self.session.request(q.Explain(self.session.id))
        except RoostError as error:
            explanation = str(error)
        if view.is_attached and view.is_explained:
            view.explain(explanation)

    def on_row_view_scrolled(self) -> None:
        self._activity.is_still = self.composer.settings.prefers_reduced_motion
        self._activity.sync(self.session.status, unseen=self.transcript.count_unseen())
        if self.transcript.needs_older and not self.session.outage:
            self.act(self.session.load_older())

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        # A click on the draft must not leave the question out of the keyboard's reach.
        if event.widget is self.prompt and self.slot.view and not self.slot.view.disabled:
            self.slot.disarm()
            self.slot.arm_soon()

    def scrolled_view(self, direction: int) -> RowView:
        """A question's body while it has more to show that way, and then the transcript."""
        dialog = self.slot.view if direction and not self.viewer.is_open else None
        if dialog and dialog.body.view.viewport.has_more(direction):
            return dialog.body.view
        return self.transcript.view

    def action_scroll_top(self) -> None:
        async def go() -> None:
            await self.session.load_everything()
            self.transcript.view.viewport.top = self.transcript.view.viewport.start
            self.transcript.view.scroll_by(0)

        self.act(go())

    def action_scroll_bottom(self) -> None:
        self.transcript.view.scroll_to_place(None)


def _set_text(line: Static, text: str) -> None:
    """Updating a Static lays the screen out again, so do it only for a real change."""
    line.display = bool(text)
    if str(line.content) != printable(text):
        line.update(Content(printable(text)))
