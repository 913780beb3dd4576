"""Completing what a session offers by name: commands, skills, subagents and resources."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from roost.app.client.commands.registry import all_commands
from roost.app.client.composing.completion import Item, Offer
from roost.app.client.composing.resources import RESOURCE, offer_resources
from roost.app.client.composing.slash import Listed, offer_commands
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.protocol.topics.extensions import Inventory, ListExtensions

# Up to six skills may follow one another.
_COMMANDS = re.compile(r"(?P<earlier>(?:/[\w.:-]+ +){0,5})(?P<typed>/[\w.:-]*)")
_AGENT = re.compile(r"(?<!\S)@([\w:-]+)\Z")
_FRESH_SECONDS = 10
Answer = Offer | Awaitable[Offer | None] | None


class Catalogue:
    def __init__(self, session: SessionClient) -> None:
        self._session = session
        self._inventory = Inventory([], [], {}, [])
        self._stale_at = 0.0
        self._fetching: asyncio.Task[None] | None = None

    def commands(self, text: str) -> Answer:
        match = _COMMANDS.fullmatch(text)
        return self._once_fresh(lambda: self._commands(match)) if match else None

    def agents(self, text: str) -> Answer:
        match = None if text.startswith("!") else _AGENT.search(text)
        return self._once_fresh(lambda: self._agents(match)) if match else None

    def resources(self, text: str) -> Answer:
        if text.startswith("!") or not (match := RESOURCE.search(text)):
            return None
        return self._once_fresh(lambda: offer_resources(match, self._inventory.servers))

    def _once_fresh(self, offer: Callable[[], Offer | None]) -> Answer:
        async def refreshed() -> Offer | None:
            if not self._fetching or self._fetching.done():
                self._fetching = asyncio.create_task(self._fetch())
            # The next key cancels this wait, and needs the same answer.
            await asyncio.shield(self._fetching)
            return offer()

        # Merely typing should not start a service that the user has stopped.
        is_fresh = time.monotonic() < self._stale_at or self._session.outage
        return offer() if is_fresh else refreshed()

    async def _fetch(self) -> None:
        session = self._session
        with suppress(RoostError, OSError):
            self._inventory = await session.request(ListExtensions(session.launch, session.id))
            if all(server.status != "pending" for server in self._inventory.servers):
                self._stale_at = time.monotonic() + _FRESH_SECONDS

    def _commands(self, match: re.Match[str]) -> Offer | None:
        listed = {
            f"/{skill.name}": Listed(
                (f"/{skill.name}",),
                f"/{skill.name} {skill.argument_hint}".rstrip(),
                skill.description,
                needs_argument=skill.argument_hint.startswith("<"),
            )
            for skill in self._inventory.skills
            if skill.is_for_user and skill.visibility != "off"
        }
        if not match["earlier"]:
            for prompt in (
                p for server in self._inventory.servers for p in server.prompts.values()
            ):
                name, hint = prompt.command, prompt.argument_hint
                usage = f"{name} {hint}".rstrip()
                listed[name] = Listed((name,), usage, prompt.description, hint.startswith("<"))
            listed |= {c.names[0]: Listed(c.names, c.usage, c.description) for c in all_commands()}
        elif not all(name in listed for name in match["earlier"].split()):
            return None
        return offer_commands(match["typed"], listed.values(), match.start("typed"))

    def _agents(self, match: re.Match[str]) -> Offer:
        items = [
            Item(f"@agent-{agent.name} ", f"agent-{agent.name}", agent.description[:200])
            for agent in self._inventory.agents
            if any(
                n.lower().startswith(match[1].lower()) for n in (agent.name, f"agent-{agent.name}")
            )
        ]
        return Offer(match.start(), items)
