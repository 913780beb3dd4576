"""Turning keys into actions, in the order in which they were typed.

A widget or screen names its tables in `key_contexts`, which may be a property. They are live while
the focus is inside it, innermost first. The action `chat:cycleMode` runs the first method named
`action_chat_cycle_mode` from the focus outwards; raising `SkipAction` passes the key on. Keys that
the focused widget claims in `check_consume_key`, such as letters in a field, are never actions.
One that has `intercept_key` is offered every key before the tables are.

An action holds up later keys until it returns, so whatever waits belongs in a worker.
"""

import asyncio
import inspect
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from string import punctuation
from typing import Any

from textual import events
from textual.actions import SkipAction
from textual.app import App
from textual.dom import DOMNode
from textual.keys import _character_to_key
from textual.screen import Screen

from roost.app.config.waiting import wait_at_most
from roost.keymaps.actions import BINDINGS
from roost.keymaps.chords import ChordFollower
from roost.keymaps.spelling import spell

_SIGNS = {_character_to_key(sign): sign for sign in punctuation}
# A widget that is closing never gets to the end of its queue.
_CATCH_UP_SECONDS = 1


def key_name(event: events.Key) -> str:
    """The key as the tables spell it."""
    held, _, base = event.key.rpartition("+")
    if event.character and event.is_printable and held in ("", "shift"):
        return spell(event.character)
    base = _SIGNS.get(base, base)
    if held and base.isupper():
        held += "+shift"
    try:
        return spell(f"{held}+{base}" if held else base)
    except ValueError:
        return event.key


def _chain(screen: Screen[Any]) -> list[DOMNode]:
    return (screen.focused or screen).ancestors_with_self


def live_contexts(screen: Screen[Any]) -> list[str]:
    named = (context for node in _chain(screen) for context in getattr(node, "key_contexts", ()))
    return list(dict.fromkeys(named))


@cache
def method_for(action: str) -> str:
    return "action_" + re.sub(r":|(?=[A-Z])", "_", action).lower()


def handlers(screen: Screen[Any], action: str) -> list[Callable[[], object]]:
    """`command:model` stands for typing /model, and goes to `action_command("/model")`."""
    area, _, verb = action.partition(":")
    name, arguments = (area, [f"/{verb}"]) if area == "command" else (action, [])
    methods = (getattr(node, method_for(name), None) for node in _chain(screen))
    return [partial(method, *arguments) for method in methods if method]


async def perform(screen: Screen[Any], action: str) -> bool:
    """Do what the action's key would, and say whether anything took it."""
    for handler in handlers(screen, action):
        with suppress(SkipAction):
            if inspect.isawaitable(result := handler()):
                await result
            return True
    return False


def place_of_key(app: object, action: str) -> int:
    """For an action with a key for each number: which was pressed, counting from 1."""
    keys = BINDINGS.keys_for(action, None)
    return keys.index(app.key) + 1 if isinstance(app, KeyedApp) and app.key in keys else 1


class KeyedApp(App[None], inherit_bindings=False):
    """An application whose keys come from the action table."""

    _ready_screen: Screen[Any] | None = None
    key = ""
    """The one being acted on."""
    last_key = 0.0
    """When a key last arrived, by the monotonic clock."""

    @cached_property
    def _chords(self) -> ChordFollower:
        return ChordFollower(lambda: live_contexts(self.screen), self._perform)

    async def on_event(self, event: events.Event) -> None:
        is_new_key = isinstance(event, events.Key) and not event.is_forwarded
        if not (is_new_key and isinstance(event, events.Key) and await self._act_on(event)):
            await super().on_event(event)

    async def between_keys(self, act: Callable[[], None]) -> None:
        """Act once every earlier key has had its effect, and before any later one has."""
        done = asyncio.Event()

        async def catch_up_and_act() -> None:
            await self._catch_up()
            act()
            done.set()

        self.call_later(catch_up_and_act)
        await done.wait()

    async def _act_on(self, event: events.Key) -> bool:
        key, self.last_key = key_name(event), time.monotonic()
        if self.screen is not self._ready_screen:
            # A dialog that has just opened or closed has yet to place the focus.
            self._ready_screen = self.screen
            await drained(self.screen)
        self.key = key
        if await self._chords.go_on(key):
            return True
        is_bound = BINDINGS.starts_any(key)
        if is_bound or (event.character or "").isspace():
            await self._catch_up()
        intercept = getattr(self.focused, "intercept_key", None)
        if intercept and intercept(key, event):
            return True
        if not is_bound:
            return False
        character = event.character if len(key) == 1 or key == "space" else None
        if self.focused and self.focused.check_consume_key(event.key, character):
            return False
        return await self._chords.start(key)

    async def _perform(self, action: str) -> bool:
        if was_taken := await perform(self.screen, action):
            await asyncio.sleep(0)  # Lets a worker that it started open its dialog.
        return was_taken

    async def _catch_up(self) -> None:
        """Wait until earlier keys have had their effect, which may be to move the focus."""
        waited_for = None
        while (focused := self.focused) and focused is not waited_for:
            await drained(waited_for := focused)


async def drained(widget: DOMNode) -> None:
    """Wait until it has handled the messages that it has now."""
    if widget.call_later((done := asyncio.Event()).set):
        await wait_at_most(_CATCH_UP_SECONDS, done.wait())
