"""In a session: its keys, and what is said as it changes."""

import time
from collections.abc import Awaitable
from pathlib import Path

from roost.app.client.agents.leaving import end_foreground
from roost.app.client.agents.presses import LeftArrowGuard
from roost.app.client.attention import Attention
from roost.app.client.composing.session import SessionComposer
from roost.app.client.labels import MODE_LABELS, context_label, cost_label, model_label
from roost.app.client.loops import cancel_waiting_loops
from roost.app.client.session import SessionClient
from roost.app.client.status_line import StatusLine
from roost.app.client.terminal import terminal_of
from roost.app.client.transcript import Entry, Note
from roost.app.line.entries import note_lines
from roost.app.line.input_line import Line
from roost.app.line.narrator import Narrator
from roost.app.line.place import Navigator, Place
from roost.app.line.questions import Questions
from roost.app.line.reviewing import review_transcript
from roost.app.line.speech import output_lines, phrase, worded
from roost.app.protocol.requests import Interrupt
from roost.app.protocol.text import counted
from roost.app.protocol.topics.extensions import StopAgents
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.topics.tasks import MoveToBackground
from roost.keymaps.actions import key_for


class SessionPlace(Place):
    label = "you: "
    composer: SessionComposer

    def __init__(self, navigator: Navigator, session: SessionClient) -> None:
        super().__init__(navigator, SessionComposer(session))
        self.session = session
        self._narrator, self._guard = Narrator(), LeftArrowGuard()
        self._attention = Attention(lambda: self.console.last_key)
        self._status_line = StatusLine(self._read_status_line)
        self._questions = Questions(self.stage, session, self._go_to_list, navigator.ring)
        self._facts: dict[str, str] = {"mode": session.status.mode, "problem": ""}
        self._was_working = self._is_followed = False
        self.actions |= {
            "chat:cancel": self._interrupt,
            "chat:cycleMode": session.cycle_mode,
            "chat:killAgents": self._stop_agents,
            "task:background": self._move_to_background,
            "app:toggleTodos": self._read_checklist,
            "app:toggleTranscript": lambda: review_transcript(session, self.console),
            "session:leave": lambda: not self.has_text and self._go_to_list(),
        }
        session.on_change = self._changed
        self.composer.open()

    @property
    def row(self) -> Row | None:
        return self.view.roster.row_of(self.session.id)

    @property
    def contexts(self) -> tuple[str, ...]:
        return *super().contexts, "Task", "Session"

    @property
    def is_background(self) -> bool:
        return self.session.is_background

    def line(self) -> Line:
        """While it works there is no prompt, which would be spoken again after every line."""
        is_busy = self.errands or self._was_working or not self._is_followed
        line = super().line()
        return Line() if is_busy and not (line.is_begun or self.composer.search) else line

    def can(self, action: str) -> bool:
        return action.startswith("command:") or super().can(action)

    def do(self, action: str) -> object:
        if action.startswith("command:"):
            return self.composer.run_command(action.replace("command:", "/"))
        return super().do(action)

    def submit(self, text: str) -> None:
        super().submit(text)
        if self.is_entering:
            self._narrator.expect(text)
        if text in self.composer.held or (self.session.is_working and not text.startswith("/")):
            self.flash("queued")

    async def enter(self) -> None:
        self._read_facts()
        # The newest page may hold nothing but bookkeeping.
        while self.session.transcript.older and not any(map(_is_talk, self.session.transcript)):
            await self.session.load_older()
        self.console.say(*self._narrator.catch_up(self.session.transcript))
        self._mark("A")
        self._is_followed, self._was_working = True, False
        await self.session.attach()
        self._read()

    async def leave(self) -> None:
        self._fall_silent()
        await self.session.detach()

    async def close(self) -> None:
        self._fall_silent()
        await super().close()
        await self.session.leave(end=False)

    def describe(self) -> None:
        self._read_facts()
        status = self.session.status
        activity = (status.activity or "Working") if self.session.is_working else "Idle"
        tasks = counted(status.tasks_running, "background task") if status.tasks_running else ""
        self.flash(phrase(activity, tasks, context_label(status), cost_label(status)))
        self.console.say(*(f"queued: {text}" for text in self.composer.queue))
        self._status_line.follow(self.session, self.console.size, {})

    def go_out(self) -> Awaitable[None]:
        return super().go_out() if self.is_background else end_foreground(self.session)

    def cancel(self) -> bool:
        if not self.session.is_working or self.session.outage:
            return super().cancel()
        self._interrupt()
        return True

    def _read_facts(self) -> None:
        status, row = self.session.status, self.view.roster.row_of(self.session.id)
        name = row.label if row and (row.name or row.prompt) else "new"
        folder = self.session.launch.paths.shorten(Path(status.directory))
        mode, self._facts["mode"] = MODE_LABELS[status.mode], status.mode
        self.flash(phrase(f"Session: {name}", f"in {folder}", model_label(status), mode))

    def _read_status_line(self) -> None:
        """It is read once for each request, since it may well hold a clock."""
        if lines := self._status_line.lines:
            self.console.say(*output_lines("\n".join(lines)))
            self._status_line.stop()

    def _fall_silent(self) -> None:
        self._is_followed = False
        self._questions.follow(None)
        self._attention.stop()
        self._status_line.stop()

    def _changed(self) -> None:
        self.composer.follow_session()
        if self._is_followed:
            self._read()

    def _read(self) -> None:
        session, status, console = self.session, self.session.status, self.console
        if self._is_new_fact("mode", status.mode):
            console.say(f"[{worded(MODE_LABELS[status.mode])}]")
        if session.is_working and not self._was_working:
            self._mark("C")
            console.mention("working")
        console.mention(*self._narrator.read(session.transcript))
        if self._narrator.has_ended_long_call:
            self.navigator.ring()
        problem = session.outage or status.delay or status.caution
        if self._is_new_fact("problem", problem):
            console.mention(*note_lines("warning", problem))
        was_working, self._was_working = self._was_working, session.is_working
        if was_working and not session.is_working:
            console.mention("done")
            self.navigator.ring()
            self._mark("D", "A")
        if status.question:
            self._narrator.approved = status.question.dialog.body
        self._questions.follow(None if session.outage else status.question)
        if not session.front_end.preferences.has_screen_reader:
            self._attention.follow(session)
        console.refresh()

    def _is_new_fact(self, name: str, value: str) -> bool:
        before, self._facts[name] = self._facts[name], value
        return before != value

    def _mark(self, *marks: str) -> None:
        """Terminals can jump between these. WezTerm would add blank lines."""
        if terminal_of(self.session.launch.env) != "wezterm":
            self.console.signal("".join(f"\x1b]133;{mark}\x1b\\" for mark in marks))

    def _interrupt(self) -> None:
        if self.session.is_working:
            self.stage.run(self.session.request(Interrupt(self.session.id)))
        else:
            self.stage.run(cancel_waiting_loops(self.session))

    def _go_to_list(self) -> object:
        is_wanted = self.session.is_background or self.composer.settings.left_arrow_opens_agents
        if not (self.view.is_allowed and is_wanted):
            return False
        verdict = self._guard.press(time.monotonic(), self.composer.emptied_at)
        if verdict == "ask":
            self.flash(f"Press {key_for('session:leave')} again to open agents.")
        return self.navigator.open_list() if verdict == "leave" else None

    def _move_to_background(self) -> object:
        session = self.session
        return session.status.can_background and session.request(MoveToBackground(session.id))

    async def _stop_agents(self) -> None:
        if self.is_confirmed("chat:killAgents", "stop all background subagents"):
            count = await self.session.request(StopAgents(self.session.id))
            self.flash(f"Stopped {counted(count, 'subagent')}.")

    def _read_checklist(self) -> None:
        steps = (f"{s.replace('_', ' ')}: {text}" for s, text in self.session.status.checklist)
        self.flash("\n".join(steps) or "The model has made no checklist.")


def _is_talk(entry: Entry) -> bool:
    return not isinstance(entry, Note)
