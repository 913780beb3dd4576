"""Running the tool calls of one reply."""

import asyncio
import logging
import sys
from collections.abc import Awaitable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from roost.app.config.env import number
from roost.app.config.errors import RoostError, in_words
from roost.app.engine.approving.approval import approve
from roost.app.engine.approving.consent import Approval
from roost.app.engine.feature import Feature
from roost.app.engine.happenings import BugCaught, CallDecided
from roost.app.engine.instructions import remind_of_folder
from roost.app.engine.log import LogError
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.protocol.records import DISPATCHER, CallEnded, CallStarted, Queued
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.bash import Bash
from roost.app.tools.dispatcher import manual
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result

_OUTCOME_UNKNOWN = (
    "Roost stopped while this call was running, so its outcome is unknown. "
    "Check what it did before you repeat it."
)


def parse_call(session: Session, name: str, arguments: dict[str, Any]) -> Tool:
    tool = _tool_named(session, name)
    try:
        return tool.parse(arguments)
    except msgspec.ValidationError as error:
        help_text = f"\n{manual(tool)}" if tool.is_rare else ""
        raise ToolError(f"Invalid input for {name}: {error}{help_text}") from None


def _tool_named(session: Session, name: str) -> type[Tool]:
    if not session.world.has_tool(name):
        raise ToolError(f"There is no tool named {name}.")
    return session.world.tools[name]


def _look_up(session: Session, call: PendingCall) -> None:
    """The dispatcher was given a name alone."""
    name = str(call.input.get("name"))
    session.record(CallEnded(call.id, "done", manual(_tool_named(session, name)), name))


async def _prepare(session: Session, call: PendingCall, tool: Tool) -> tuple[Tool, Approval]:
    if call.has_started:
        return tool, Approval()
    for feature in session.features.at(Feature.before_approval):
        tool = await feature.before_approval(call, tool)
    judged = call.input
    approval = await approve(session, call, tool, call.ruling)
    # Whoever approved it changed it, and deny and ask rules bind what they made of it.
    if call.input is not judged and not approval.refusal:
        tool = parse_call(session, call.tool, call.input)
        again = await approve(session, call, tool, call.ruling)
        approval = again if again.refusal else replace(again, decider=approval.decider)
    session.note(CallDecided(call, approval))
    if not approval.refusal:
        for feature in session.features.at(Feature.before_call):
            await feature.before_call(call, tool)
    return tool, approval


async def run_calls(session: Session) -> bool:
    """False if the user refused a call and so ended the turn.

    Calls are approved in order. Neighbours that only read run together; any other runs alone.
    """
    most = number(session.world.settings.env, "CLAUDE_CODE_MAX_TOOL_USE_CONCURRENCY", 10)
    running: list[asyncio.Task[None]] = []

    async def finish_running() -> None:
        await asyncio.gather(*running)
        running.clear()

    try:
        for call in list(session.state.calls.values()):
            await session.gate.steps.enter()
            try:
                if call.is_users:
                    await _execute(session, call, Bash(call.input["command"], timeout=sys.maxsize))
                    continue
                if call.tool == DISPATCHER:
                    _look_up(session, call)
                    continue
                tool = parse_call(session, call.tool, call.input)
                if not tool.read_only or len(running) >= most:
                    await finish_running()
                tool, approval = await _prepare(session, call, tool)
            except (ToolError, OSError) as error:
                session.record(CallEnded(call.id, "failed", in_words(error)))
                continue
            if approval.comment:
                session.record(Queued(approval.comment, "comment"))
            if approval.refusal:
                session.record(
                    CallEnded(call.id, approval.outcome, approval.refusal, approval.summary)
                )
            else:
                running.append(asyncio.create_task(_execute(session, call, tool)))
            if approval.ends_turn or not tool.read_only:
                await finish_running()
            if approval.ends_turn:
                return False
        await finish_running()
        return True
    finally:
        for task in running:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*running, return_exceptions=True)


async def _execute(session: Session, call: PendingCall, tool: Tool) -> None:
    invocation = Invocation(
        call.id,
        session.world,
        lambda tail: session.live.show_output(call.id, session.mask(tail)),
        call.abandoned,
    )
    async with AsyncExitStack() as stack:
        await session.gate.admit()
        if not tool.outlives_worker:
            await stack.enter_async_context(session.gate.work())
        work = tool.rejoin if call.has_started else tool.run
        session.record(CallStarted(call.id))
        session.live.doing(f"Running {call.tool}")
        task = asyncio.create_task(_conclude(session, call, tool, work(invocation)))
        try:
            await asyncio.shield(task)
        except asyncio.CancelledError:
            call.abandoned.set()
            # A file write is left to finish, so that the log says what really happened.
            if tool.read_only or tool.outlives_worker:
                task.cancel()
            with suppress(asyncio.CancelledError):
                await task
            raise


async def _conclude(
    session: Session, call: PendingCall, tool: Tool, work: Awaitable[Result | None]
) -> None:
    try:
        result = await work
    except LogError:
        raise
    except Exception as error:
        if not isinstance(error, (RoostError, OSError)):
            logging.exception("%s failed", call.tool)
            session.note(BugCaught(error))
        result = Result(in_words(error), failed=True)
    session.live.outputs.pop(call.id, None)
    if result is None:
        session.record(CallEnded(call.id, "unknown", _OUTCOME_UNKNOWN, "outcome unknown"))
        return
    for feature in () if call.is_users else session.features.at(Feature.after_call):
        result = await feature.after_call(call, tool, result)
    attachments = [
        await asyncio.to_thread(session.history.blobs.store, a) for a in result.attachments
    ]
    session.record(
        CallEnded(
            call.id,
            "failed" if result.failed else "done",
            result.text,
            result.summary,
            attachments,
            result.diff,
            result.seen,
            result.directory,
        ),
        even_if_unsaved=True,
    )
    if result.seen:
        await remind_of_folder(session, Path(result.seen.path))


def end_unfinished_calls(session: Session) -> None:
    """Every call needs a result before the conversation can go on."""
    for call in list(session.state.calls.values()):
        output = session.live.outputs.pop(call.id, "").strip()
        if call.has_started:
            text = "Interrupted while running; it may have partly taken effect."
            ended = CallEnded(call.id, "interrupted", f"{text}\n{output}".strip(), "interrupted")
        else:
            ended = CallEnded(call.id, "interrupted", "Not run: the turn ended first.", "not run")
        session.record(ended, even_if_unsaved=True)
