"""Deciding which hosts a session's confined commands may reach."""

import asyncio
from collections import defaultdict

from roost.app.engine.approving.approval import approve
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.permissions.effects import Connects
from roost.app.permissions.policy import Ruling
from roost.app.permissions.sandbox.hosts import Host
from roost.app.protocol.dialogs import Body, Code
from roost.app.protocol.records import Prompted, Queued, Record, Replied, TurnEnded
from roost.app.protocol.topics.sandbox import NETWORK_REQUEST
from roost.app.tools.base import Tool
from roost.app.tools.workspace import Workspace


class _Reach(Tool, frozen=True):
    """A connection, in the form of a call, so that rules, modes and hooks judge it as one."""

    host: str
    command: str

    def subject(self, workspace: Workspace) -> str:
        return self.host

    def effect(self, workspace: Workspace) -> Connects:
        return Connects(f"https://{self.host}")

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[Body, ...]]:
        body = (Code(self.command, "bash"),) if self.command else ()
        return f"{NETWORK_REQUEST} {self.host}?", body


class Admission:
    def __init__(self, session: Session, parent: "Admission | None") -> None:
        self._session = session
        self._for_session: set[Host] = parent._for_session if parent else set()
        self._for_now: set[Host] = set()
        """Admitted by the mode, which may think again when the conversation moves on."""
        self._refused: dict[Host, str] = {}
        self._turns: dict[Host, asyncio.Lock] = (
            parent._turns if parent else defaultdict(asyncio.Lock)
        )

    def apply(self, record: Record) -> None:
        if isinstance(record, (Prompted, Replied)):
            self._for_now.clear()
        elif isinstance(record, TurnEnded):
            self._refused.clear()

    async def refusal(self, call: str, host: Host) -> str:
        """Empty if the host may be reached. Connections to one host share one question."""
        async with self._turns[host]:
            world = self._session.world
            world.reload_settings()
            network = world.settings.values.sandbox.network
            if host.is_among(network.denied_domains):
                return "It is in sandbox.network.deniedDomains."
            job = world.jobs.find(call)
            reach = _Reach(str(host), (job and job.note("command")) or "")
            verdict = world.policy.decide("SandboxNetwork", reach.effect(world))
            is_listed = host.is_among(self._listed()) or host in self._for_session | self._for_now
            ruling = Ruling("allow", "It is an allowed domain.") if is_listed else None
            if network.allow_managed_domains_only and not is_listed:
                return "Managed settings allow only their own domains."
            if network.strict_allowlist and not is_listed and verdict.need:
                return "It is not in sandbox.network.allowedDomains."
            if host in self._refused and not is_listed:
                return self._refused[host]
            request = PendingCall(call, "SandboxNetwork", {"host": str(host), "for": reach.command})
            approval = await approve(self._session, request, reach, ruling)
            if approval.comment:
                self._session.record(Queued(approval.comment, "comment"))
            if why := approval.refusal:
                self._refused[host] = why
            elif not is_listed:
                (self._for_session if verdict.behavior == "ask" else self._for_now).add(host)
            return why

    def _listed(self) -> list[str]:
        settings = self._session.world.settings
        is_locked = settings.values.sandbox.network.allow_managed_domains_only
        return [
            domain
            for entry in settings.entries
            if entry.key == "sandbox.network.allowedDomains" and (entry.is_managed or not is_locked)
            for domain in entry.value
        ]
