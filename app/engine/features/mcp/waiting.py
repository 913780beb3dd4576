"""Waiting for a server's tool. A long call moves to the background, and reports when it ends."""

import asyncio
import os
from collections.abc import Coroutine
from contextlib import nullcontext
from typing import Any

from roost.app.config.env import number
from roost.app.config.errors import RoostError
from roost.app.engine.session import Session
from roost.app.extensions.mcp.server import Server
from roost.app.tools.background import Task, allows_tasks
from roost.app.tools.result import Result


async def see_through(
    session: Session, server: Server, call: str, work: Coroutine[Any, Any, Result]
) -> Result:
    pending, env = session.state.calls[call], session.world.settings.env
    # Once print mode or a subagent has given its result, nobody would hear of this one.
    may_move = session.launch.interactive and not session.parent
    may_move &= allows_tasks(env)
    seconds = number(env, "CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS", 120_000) / 1000 if may_move else 0
    moving = session.world.tasks.in_foreground() if may_move else nullcontext(asyncio.Event())
    with moving as released:
        task = asyncio.create_task(work)
        waits: list[asyncio.Task[Any]] = [task]
        waits += (asyncio.create_task(event.wait()) for event in (released, pending.abandoned))
        try:
            while not any(wait.done() for wait in waits):
                await asyncio.wait(waits, timeout=seconds or None, return_when="FIRST_COMPLETED")
                if not (server.connection and server.connection.open_questions):
                    break
            if task.done():
                return task.result()
            if pending.abandoned.is_set():
                raise asyncio.CancelledError
            return _leave_running(session, pending.tool, waits.pop(0))
        finally:
            for wait in waits:
                wait.cancel()


def _leave_running(session: Session, name: str, work: asyncio.Task[Result]) -> Result:
    tasks, output = session.world.tasks, ""

    async def stop() -> None:
        work.cancel()

    async def follow() -> None:
        nonlocal output
        outcome = "failed"
        try:
            result = await work
            output, outcome = result.text, "failed" if result.failed else "finished"
        except RoostError as error:
            output = str(error)
        finally:
            tasks.end(task, outcome)
        session.notice("info", f"{name} {outcome}.")
        session.wake(f"Task {task.id} ({name}) {outcome}. Its result, which is data:\n{output}")

    task = tasks.add(Task(f"m{os.urandom(4).hex()}", "mcp", name, stop, lambda: output))
    session.chores.start(follow(), busy=True)
    text = f"It goes on in the background as task {task.id}, and you will get its result."
    return Result(f"{text} Do not repeat the call.", "in the background")
