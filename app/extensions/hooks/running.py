"""Running the hooks that match an event, side by side and against the clock."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from roost.app.config.errors import RoostError
from roost.app.extensions.hooks.config import Hook
from roost.app.extensions.hooks.events import EVENTS
from roost.app.extensions.hooks.handlers.base import Exit, HookFailed, Occasion
from roost.app.extensions.hooks.outcome import Outcome


async def run_hooks(hooks: Sequence[Hook], occasion: Occasion) -> Outcome:
    outcome = Outcome()
    endings = await asyncio.gather(*(_run(hook, occasion) for hook in hooks))
    for hook, ended in zip(hooks, endings, strict=True):
        if isinstance(ended, Exit):
            outcome.add(hook, ended)
        else:
            outcome.fail(hook, ended)
    return outcome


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
