"""Running the hooks that match an event, side by side and against the clock."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from roost.app.config.errors import RoostError
from roost.app.extensions.hooks.config import Hook
from roost.app.extensions.hooks.events import EVENTS
from roost.app.extensions.hooks.handlers.base import Exit, HookFailed, Occasion
from roost.app.extensions.hooks.outcome import Outcome
from roost.app.protocol.text import excerpt
from roost.app.protocol.topics.scripts import HookBegan, HookEnded

_LONGEST_SHOWN = 30_000


async def run_hooks(hooks: Sequence[Hook], occasion: Occasion) -> Outcome:
    outcome = Outcome()
    endings = await asyncio.gather(*(_run_in_view(hook, occasion) for hook in hooks))
    for hook, ended in zip(hooks, endings, strict=True):
        known = len(outcome.problems)
        if isinstance(ended, Exit):
            outcome.add(hook, ended)
        else:
            outcome.fail(hook, ended)
        if hook.handler.blocks_on_failure and _may_fail_closed(hook.event):
            outcome.blocks += outcome.problems[known:]
    return outcome


def _may_fail_closed(event: str) -> bool:
    """To block the end of some work is to make it go on, which a broken hook would do for ever."""
    is_ending = event in ("Stop", "SubagentStop", "TaskCompleted", "TeammateIdle")
    return event == "PermissionRequest" or (EVENTS[event].can_block and not is_ending)


async def _run_in_view(hook: Hook, occasion: Occasion) -> Exit | str:
    if not (caller := occasion.caller):
        return await _run(hook, occasion)
    subject = occasion.input.get(EVENTS[hook.event].subject or "")
    name = f"{hook.event}:{subject}" if subject else hook.event
    caller.tell(began := HookBegan(str(uuid4()), hook.event, name))
    try:
        ended = await _run(hook, occasion)
    except asyncio.CancelledError:
        caller.tell(HookEnded(began, was_cancelled=True))
        raise
    if isinstance(ended, Exit):
        stdout, stderr = (excerpt(text, _LONGEST_SHOWN) for text in (ended.stdout, ended.stderr))
        caller.tell(HookEnded(began, ended.code, stdout, stderr))
    else:
        caller.tell(HookEnded(began, stderr=f"The {hook} {ended}"))
    return ended


async def _run(hook: Hook, occasion: Occasion) -> Exit | str:
    """How it ended, or else why it gave no answer."""
    handler = hook.handler
    seconds = handler.timeout or min(handler.usual_timeout, EVENTS[hook.event].timeout or 1e9)
    placeholders = {**occasion.placeholders, **dict(hook.placeholders)}
    try:
        async with asyncio.timeout(seconds):
            return await handler.run(replace(occasion, placeholders=placeholders))
    except TimeoutError:
        return f"was stopped at its timeout of {seconds:g} s"
    except HookFailed as error:
        return str(error)
    except RoostError as error:
        return f"failed: {error}"
