"""Starting, interrupting and resuming a session's turns."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from roost.app.config.errors import RoostError
from roost.app.config.secrets import check_unmasked
from roost.app.engine.briefing import AUDIENCE, warn_of_frozen_flags
from roost.app.engine.calls import end_unfinished_calls
from roost.app.engine.feature import StopTurn
from roost.app.engine.happenings import BugCaught
from roost.app.engine.log import LogError
from roost.app.engine.session import Session
from roost.app.engine.turn import Turn, deliver_queue
from roost.app.model.failures import ModelError
from roost.app.protocol.records import (
    Envelope,
    Prompted,
    Queued,
    SessionReopened,
    TurnEnded,
    TurnResumed,
)
from roost.app.protocol.topics.prompt import ShellEntered

T = TypeVar("T")
# Past this, the project has moved on, and carrying on unasked would be a surprise.
RESUMABLE_SECONDS = 3600
_MOST_RESTARTS = 5
_FULL_DISK_SECONDS = 1
_RESTARTED = "Roost restarted during this turn. The user has sent no new message: carry on."


class Driver:
    def __init__(self, session: Session, on_idle: Callable[[], None]) -> None:
        self.session = session
        self._on_idle = on_idle
        self._turns: asyncio.Task[None] | None = None
        self._turn: asyncio.Task[Any] | None = None
        self._is_resumed = self._was_woken = False
        self._admitting = asyncio.Lock()
        session.on_wake, session.chores.on_done = self._wake, on_idle

    @property
    def is_busy(self) -> bool:
        session = self.session
        return bool(self._turns) or session.chores.is_busy or session.world.jobs.any_running()

    def resume(self, *, by_user: bool) -> None:
        """Carry on from a log that has just been loaded."""
        session, state = self.session, self.session.state
        # A print-mode turn ends with its command, and is nobody else's to continue.
        may_resume = state.is_interactive and session.launch.interactive
        may_resume &= not by_user or time.time() - state.last_step < RESUMABLE_SECONDS
        if lines := session.history.log.damaged_lines:
            numbers = ", ".join(map(str, lines[:10]))
            session.live.advise(
                f"Part of this session's log is damaged and was skipped (line {numbers} "
                f"of {session.history.log.path}). Everything else is here.",
            )
        if by_user and not session.history.is_new:
            if state.is_interactive != session.launch.interactive:
                session.record(Queued(AUDIENCE[session.launch.can_ask], "reminder"))
            session.record(SessionReopened(session.launch.interactive))
            warn_of_frozen_flags(session)
        if state.turn_began and (session.launch.interactive or not state.is_deferred):
            self._resume_turn(may_resume)
        self._is_resumed = True
        if self._was_woken or (may_resume and state.owes_turn):
            self._wake()
        for feature in session.features:
            feature.opened(by_user=by_user)

    def _resume_turn(self, may_resume: bool) -> None:
        session, state = self.session, self.session.state
        if not (state.calls or session.context.awaits_reply):
            self.end_turn(TurnEnded("done"))
        elif not may_resume:
            self.end_turn(TurnEnded("interrupted", "Roost stopped during this turn."))
        elif state.restarts_in_step >= _MOST_RESTARTS:
            self.end_turn(TurnEnded("failed", "Roost's worker kept crashing at this point."))
        else:
            if not state.restarts_in_step:
                session.record(Queued(_RESTARTED, "reminder"))
            session.record(TurnResumed())
            self._start()

    async def submit(self, text: str, envelope: Envelope | None = None) -> None:
        """With no text, print mode goes on with a turn that was deferred or cut short."""
        session = self.session
        is_cut_short = session.context.awaits_reply and not session.launch.interactive
        if not (text or self._turns) and (session.state.is_deferred or is_cut_short):
            session.record(TurnResumed())
            self._start()
            return
        if not text.strip():
            raise RoostError("The prompt is empty.")
        if session.state.is_deferred:
            self.end_turn(TurnEnded("interrupted"))
        # Or one that is quick to check would pass one that was entered before it.
        async with self._admitting:
            await session.gate.steps.enter()
            for feature in session.features:
                await feature.before_prompt(text)
            for feature in () if envelope and envelope.is_verbatim else session.features:
                await feature.before_expansion(text)
            if self._turns:
                session.record(Queued(text, envelope=envelope))
            else:
                deliver_queue(session)
                try:
                    session.record(Prompted(text, envelope=envelope))
                finally:
                    if session.state.turn_began:  # The queue may have begun one by itself.
                        self._start()
        session.live.flush()
        await session.history.log.sync()

    async def run_shell(self, command: str) -> None:
        """A `!` command is a turn, so it streams, is interrupted and outlives a crash like any."""
        if not command.strip() or "\0" in command:
            raise RoostError("The command is empty or holds a null byte.")
        check_unmasked(self.session.mask(command))  # It is run as it is logged.
        await self._insist_on_idle()
        session = self.session
        session.world.reload_settings()
        wants_reply = session.world.settings.values.respond_to_bash_commands
        session.record(ShellEntered(f"user_{os.urandom(6).hex()}", command, wants_reply))
        self._start()
        session.live.flush()

    async def wait_until_idle(self) -> None:
        while self._turns:
            await asyncio.wait([self._turns])

    async def _insist_on_idle(self) -> None:
        # A client hears that a turn has ended a moment before it is wound up.
        if self._turns and self._turn and self._turn.done():
            await asyncio.wait([self._turns])
        if self._turns:
            raise RoostError("The session is at work. Wait for its turn to end, or interrupt it.")

    async def between_turns(
        self, activity: str, work: Callable[[], Coroutine[Any, Any, T]], *, interruptible: bool
    ) -> T:
        """Do work that needs the conversation to stand still. Prompts wait in the queue."""
        await self._insist_on_idle()
        session, live = self.session, self.session.live
        session.world.reload_settings()
        live.busy_since = time.time()
        live.doing(activity)
        task = asyncio.create_task(work())

        async def see_through() -> None:
            await asyncio.wait([task])
            live.busy_since = None
            live.doing("")
            await self._go_on(("prompt", "wake"))

        self._turn = task if interruptible else None
        self._turns = asyncio.create_task(see_through())
        await asyncio.wait([self._turns])
        if task.cancelled():
            raise RoostError("Interrupted. Nothing has changed.")
        return task.result()

    def _wake(self) -> None:
        # A command that ended during a crash reports while the session loads. A turn begun then
        # would run beside the one that is about to be resumed.
        if not self._is_resumed:
            self._was_woken = True
        elif not (self._turns or self.session.is_ending):
            deliver_queue(self.session)
            self._start()

    def interrupt(self) -> None:
        # A second cancellation would cut short the clean-up that the first began.
        if self._turn and not self._turn.cancelling():
            self._turn.cancel()

    async def end(self) -> None:
        self.session.is_ending = True
        self.interrupt()
        if self._turns:
            await self._turns
        for feature in reversed(self.session.features):
            try:
                await feature.closing()
            except Exception:
                logging.exception("Session %s did not close cleanly", self.session.id)
        await self.session.chores.cancel()
        await self.session.world.jobs.end_all()
        self.session.live.flush()
        try:
            await asyncio.to_thread(self.session.history.erase_if_unwanted)
        finally:
            self.session.gate.on_session_end(self.session)
            self.session.history.close()

    def end_turn(self, ending: TurnEnded) -> None:
        self.session.live.end_stream(discard=True)
        end_unfinished_calls(self.session)
        self.session.record(ending, even_if_unsaved=True)

    def _start(self) -> None:
        self._turn = asyncio.create_task(self._take_turn())
        self._turns = asyncio.create_task(self._see_through())

    async def _take_turn(self) -> TurnEnded:
        session = self.session
        session.live.doing("Starting")
        await session.history.log.sync()
        session.world.reload_settings()
        session.world.client.refresh()
        return await Turn(session).run()

    async def _see_through(self) -> None:
        """Record how the turn ended, whatever happened, then start on any queued prompts."""
        assert self._turn
        try:
            ending = await self._turn
        except asyncio.CancelledError:
            ending = TurnEnded("interrupted")
        except StopTurn as stop:
            if not stop.ending:
                await self._go_on(())
                return
            ending = stop.ending
        except RoostError as error:
            ending = TurnEnded(
                "failed", str(error), error.status if isinstance(error, ModelError) else None
            )
        except Exception as error:
            logging.exception("Session %s failed", self.session.id)
            self.session.note(BugCaught(error))
            ending = TurnEnded(
                "failed",
                f"Internal error: {error!r}. Details are in {self.session.world.paths.daemon_log}.",
            )
        self.end_turn(ending)
        # After an interrupt or a refusal, only the user starts the model again.
        await self._go_on(("prompt", "wake") if ending.outcome == "done" else ("prompt",))

    async def _go_on(self, starters: tuple[str, ...]) -> None:
        """Start another turn if one of these kinds is queued, or else fall idle."""
        await self._save()
        queue = self.session.state.queue.values()
        if any(queued.kind in starters for queued in queue) and not self.session.is_ending:
            deliver_queue(self.session)
            self._start()
            return
        self._turn = self._turns = None
        self._on_idle()

    async def _save(self) -> None:
        """Wait for room on the disk, so that the end of the turn is not lost by unloading."""
        while True:
            try:
                return await self.session.history.log.sync()
            except LogError as error:
                self.session.live.advise(str(error))
                if self.session.is_ending or not self.session.launch.interactive:
                    return None
            await asyncio.sleep(_FULL_DISK_SECONDS)
