"""Telling an agent of its notes, and letting it write them unasked."""

import asyncio
from functools import cached_property

from roost.app.config.errors import RoostError
from roost.app.config.nesting import is_within
from roost.app.engine.feature import Feature
from roost.app.extensions.auto_memory import Notes, agent_notes, project_notes
from roost.app.permissions.assembly import with_places
from roost.app.permissions.policy import Policy


class AutoMemory(Feature):
    _shaped: tuple[Policy, Policy] | None = None

    @cached_property
    def notes(self) -> Notes | None:
        session, settings = self.session, self.session.world.settings
        if session.agent and session.agent.fields.memory:
            return agent_notes(session.launch, settings, session.agent)
        return None if session.parent else project_notes(session.launch, settings)

    async def briefing(self) -> list[str]:
        if not self.notes or not self.session.world.is_offered("Write"):
            return []
        try:
            return [await asyncio.to_thread(self.notes.briefing)]
        except RoostError as error:
            self.session.live.advise(f"Skipped the agent's notes: {error}")
            return []

    def shape_policy(self, policy: Policy) -> Policy:
        if not (notes := self.notes):
            return policy
        if not self._shaped or self._shaped[0] is not policy:
            self._shaped = policy, _opened_to(notes, policy)
        return self._shaped[1]


def _opened_to(notes: Notes, policy: Policy) -> Policy:
    # autoMemoryDirectory must not open the whole project or home folder to unasked writes.
    places = policy.places
    is_too_wide = any(is_within(p, notes.folder) for p in (places.root, places.paths.home))
    own = [] if is_too_wide else [notes.folder]
    older = [notes.inherited.parent.resolve() / notes.inherited.name] if notes.inherited else []
    return with_places(policy, readable=older, own=own)
