"""Print mode: give each prompt its turn, and print each turn's result."""

import math
import time
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING

from roost.app.config.env import number
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.headless.notices import Notices
from roost.app.headless.outcome import REFUSED, Outcome
from roost.app.headless.printer import OutputClosed, Printer, warn
from roost.app.headless.session import Session
from roost.app.headless.stdin import Content, Message, Stdin
from roost.app.protocol import records as r
from roost.app.protocol import requests as q
from roost.app.protocol.link import Link
from roost.app.protocol.topics import scripts as s
from roost.app.protocol.topics.extensions import RunStartHooks
from roost.app.protocol.topics.prompt import Suggest
from roost.app.protocol.wire import Disconnected

if TYPE_CHECKING:
    from roost.app.headless.control import Control
    from roost.app.headless.schema import Schema
    from roost.app.headless.steps import Steps

_GRACE_SECONDS = 5


class Run:
    def __init__(
        self,
        link: Link,
        launch: Launch,
        target: q.Target,
        printer: Printer,
        schema: "Schema | None" = None,
    ) -> None:
        self.printer, self.options = printer, printer.options
        stdin = Stdin() if self.options.reads_stream else None
        self.session = Session(link, launch, self, stdin)
        self.queue: deque[Message] = deque()
        self._target, self._schema = target, schema
        self._turn, self._notices = Outcome(), Notices()
        self._wakes: set[int] = set()
        self._wants_interrupt = self._was_signalled = self._is_over = self._has_failed = False
        self._control: Control | None = None
        self.steps: Steps | None = None
        if stdin:
            from roost.app.headless import control

            self._control = control.Control(self, stdin)
        if self.options.shows_steps:
            from roost.app.headless import steps

            self.steps = steps.Steps(self.session, printer)

    def perform(self, prompt: str | None) -> int:
        """Gives the exit status."""
        if prompt is not None:
            self.queue.append(Message(Content(prompt)))
        try:
            self._converse()
        except OutputClosed as error:
            raise RoostError(str(error)) from None
        finally:
            self._close()
        if self._control and self._control.fault:
            raise RoostError(self._control.fault)
        return int(self._has_failed or self._was_signalled)

    def run_start_hooks(self) -> None:
        self.open()
        self.session.request(RunStartHooks(self.session.id))
        self._close()

    def open(self) -> None:
        if not (session := self.session).id:
            session.open(self._target)
            if uuid := self.options.cut_after:
                session.link.request(s.CutAfter(session.id, uuid, self.options.dropping))
            self.printer.session = session.id
            session.watch()

    def interrupt(self) -> None:
        """A prompt that is still on its way is interrupted as soon as its turn begins."""
        if self._turn.has_begun or self._turn.began:
            self._wants_interrupt = not self._turn.has_begun
            self.session.link.send(q.Interrupt(self.session.id))

    def hear(self, event: r.Event) -> None:
        self._notices.apply(event)
        if self.steps:
            self.steps.apply(event)
        if isinstance(event, r.Record):
            self._follow(event)
        elif isinstance(event, s.CallerAsked) and event.request["subtype"] == s.CHECK_OUTPUT:
            problem = self._schema and self._schema.problem_with(event.request["text"])
            answer = s.AnswerAsCaller(self.session.id, event.id, {"problem": problem})
            self.session.link.send(answer)
        elif self._control:
            self._control.hear(event)
        elif isinstance(event, s.CallerAsked):
            error = "Only a program that uses --input-format stream-json can answer."
            self.session.link.send(s.AnswerAsCaller(self.session.id, event.id, {}, error))

    def attend(self) -> bool:
        if self._was_signalled and not self._is_over:
            self._is_over = True
            self.interrupt()
            return True
        return bool(self._control and self._control.attend())

    def on_sigint(self, *_: object) -> None:
        if self._was_signalled:
            raise KeyboardInterrupt
        self._was_signalled = True

    def _converse(self) -> None:
        session = self.session
        try:
            while message := self._next_message():
                self.open()
                self._take(message)
                if not self.queue:
                    self._rest()
            if self._control:
                self._wait_for_subagents()
            self._is_over = True
            session.wait_until(self._is_free_to_end, _GRACE_SECONDS)
        except Disconnected as error:
            if not self._turn.began:
                raise
            self._turn.ending = r.TurnEnded("failed", f"{error} Resume with: roost -r {session.id}")
            self._conclude()

    def _wait_for_subagents(self) -> None:
        """Those that an interrupt left running. Each one's report starts a turn."""
        session, agents = self.session, self.steps.narrator.agents.running if self.steps else {}
        seconds = number(session.launch.env, "CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS", 600_000) / 1000
        if agents:
            session.wait_until(lambda: self._was_signalled or not agents, seconds or math.inf)
            session.request(q.Ping())
            session.wait_until(lambda: not self._turn.has_begun)

    def _is_free_to_end(self) -> bool:
        status = self.session.status
        return self._was_signalled or not (status and status.tasks_running)

    def _next_message(self) -> Message | None:
        def is_settled() -> bool:
            is_last = self._was_signalled or not (self._control and self._control.is_open)
            return (bool(self.queue) or is_last) and not self._turn.has_begun

        self.session.wait_until(is_settled)
        return self.queue.popleft() if self.queue and not self._was_signalled else None

    def _take(self, message: Message) -> None:
        session, turn = self.session, self._turn
        turn.began, turn.prompts = time.monotonic(), [message.envelope.uuid]
        if self.steps:
            self.steps.begin(message)
        try:
            if (said := self._deliver(message)) is not None:
                turn.answer, turn.ending = said, r.TurnEnded("done")
            elif not message.starts_turn:
                self._turn, self._wants_interrupt = Outcome(), False
                self.printer.settled(message.envelope.uuid, "completed")
        except Disconnected:
            raise
        except RoostError as error:
            turn.ending = r.TurnEnded(REFUSED, str(error))
        if turn.ending and turn is self._turn:
            self._conclude()
        session.wait_until(lambda: turn is not self._turn)

    def _deliver(self, message: Message) -> str | None:
        """Gives the result of a command that needs no turn."""
        session, text = self.session, message.text
        is_text = message.is_verbatim or session.launch.flags.disable_slash_commands
        if text.startswith("/") and message.starts_turn and not is_text:
            from roost.app.headless import commands

            if commands.is_command(text):
                return commands.run_command(session, self.printer, text)
        session.request(s.SendMessage(session.id, text, message.envelope, message.starts_turn))
        return None

    def _follow(self, record: r.Record) -> None:
        turn = self._turn
        match record:
            case r.Queued(kind="wake"):
                self._wakes.add(record.id)
            case r.Reminded() if record.queued in self._wakes and not self._is_over:
                turn.begin()
            case r.CallEnded(outcome="denied" | "unjudged"):
                warn(f"{turn.describe(record.call)} was not run: {record.summary}")
        turn.apply(record)
        if turn.ending:
            self._conclude()
        elif turn.has_begun and self._wants_interrupt:
            self.interrupt()

    def _conclude(self) -> None:
        totals: dict[str, q.ModelTotal] = {}
        with suppress(RoostError):
            totals = self.session.link.request(q.Totals(self.session.id))
        result, is_unasked = self._turn.as_result(totals, self._schema), not self._turn.prompts
        self._turn, self._wants_interrupt, self._has_failed = Outcome(), False, result["is_error"]
        if is_unasked:
            result["origin"] = {"kind": "task-notification"}
        self.printer.result(result)
        if is_unasked and self.steps and not self.queue:
            self.steps.set_state("idle")

    def _rest(self) -> None:
        session = self.session
        if self.options.suggests_prompts and not self._has_failed:
            with suppress(RoostError):
                if guess := session.request_unless(Suggest(session.id), lambda: bool(self.queue)):
                    self.printer.step({"type": "prompt_suggestion", "suggestion": guess})
        if self.steps and not (self.queue or self._turn.has_begun):
            self.steps.set_state("idle")

    def _close(self) -> None:
        """Wait until its commands have ended and its log is free, even in a shared worker."""
        self._is_over, self._turn, self.steps = True, Outcome(), None
        if self._control:
            self._control.stop_taking_requests()
        if self.session.id:
            with suppress(RoostError, OutputClosed):
                self.session.request(q.Close(self.session.id))
