"""Starting and stopping a session's servers, in step with its configuration."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.waiting import wait_at_most
from roost.app.engine.feature import Feature
from roost.app.engine.features.catalogue import Catalogue
from roost.app.engine.features.mcp.approving import ask_for_approval
from roost.app.engine.features.mcp.elicitation import Elicitor
from roost.app.engine.happenings import ServerChanged
from roost.app.engine.session import Session
from roost.app.extensions.documents import Found
from roost.app.extensions.mcp.definitions import Definition
from roost.app.extensions.mcp.discovery import Finder
from roost.app.extensions.mcp.host import Host, Json
from roost.app.extensions.mcp.server import Server, load_sdk

_PRINT_MODE_PATIENCE_SECONDS = 5
_WORTH_A_WARNING = ("failed", "needs-auth", "untrusted", "blocked")


class McpServers(Feature):
    """A subagent shares its parent's servers, and runs only those that its definition adds."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.host = Host(
            session.launch,
            lambda: session.world.env,
            lambda: list(session.world.policy.places.working),
            str(session.history.folder),
            may_have_strays=not session.history.is_new,
            elicit=Elicitor(session).answer,
        )
        self.problems: list[str] = []
        self._own: dict[str, Server] = {}
        self._refreshing = asyncio.Lock()
        self._has_looked = self._has_waited = self._is_closed = False
        self._roots: list[Path] = []

    @property
    def all(self) -> dict[str, Server]:
        parent = self.session.parent
        return (parent.world.feature(McpServers).all if parent else {}) | self._own

    def named(self, name: str) -> Server:
        if not (server := self.all.get(name)):
            known = f"There are {', '.join(self.all)}." if self.all else "None is configured."
            raise RoostError(f"There is no MCP server {name!r}. {known}")
        return server

    def behind(self, name: str) -> Server | None:
        """The server of a tool or prompt, which is named `mcp__server__…`."""
        return next((s for s in self.all.values() if name.startswith(s.definition.prefix)), None)

    async def found(self) -> dict[str, Server]:
        """`all`, once the configuration has been read. They may still be connecting."""
        if not self._has_looked:
            await self.refresh()
        return self.all

    async def settled(self) -> None:
        """Wait until the servers that the first request should know of have connected or failed."""
        servers, session = (await self.found()).values(), self.session
        if self._has_waited:
            return
        # An agent that lists its tools has no use for a start without them.
        listed = str(session.agent and session.agent.fields.tools)
        await _settle(s for s in servers if s.definition.prefix[:-2] in listed)
        await _settle(s for s in self._own.values() if s.definition.scope == "agent")
        if not (session.launch.interactive or session.parent):
            approver = self.behind(session.launch.flags.permission_prompt_tool or "")
            await _settle(s for s in servers if s.definition.scope == "flag" or s is approver)
            eager = (s for s in servers if s.definition.spec.always_load)
            await _settle(eager, _PRINT_MODE_PATIENCE_SECONDS)
        self._has_waited = True

    async def call_tool(self, server: str, tool: str, arguments: Json) -> Json:
        """For Roost's own use, as by a hook: no rule is asked, and the result is the server's."""
        await self.found()
        return await self.named(server).call(tool, arguments, lambda _: None)

    async def preparing(self, *, by_user: bool) -> None:
        if self.session.parent:
            await self.settled()

    def opened(self, *, by_user: bool) -> None:
        if not self.session.parent:
            self.session.chores.start(self._open(by_user))

    async def _open(self, by_user: bool) -> None:
        launch = self.session.launch
        # A question would hold up the others of a session that nobody is watching.
        may_ask = by_user and not launch.flags.isolates_lazily
        for server in list((await self.found()).values()):
            if may_ask and server.name in self._own and self._is_unapproved(server.name):
                await ask_for_approval(self.session, server.definition)
                await self.refresh()
        if waiting := [name for name in self._own if self._is_unapproved(name)]:
            self._warn(f"MCP servers wait for your approval in /mcp: {', '.join(waiting)}.")

    def _is_unapproved(self, name: str) -> bool:
        return self._own[name].status == "unapproved"

    async def before_prompt(self, text: str) -> None:
        await self.refresh()

    async def before_request(self) -> None:
        await self.settled()
        if self._own and (roots := self.host.roots()) != self._roots:
            self._roots = roots
            for connection in filter(None, (server.connection for server in self._own.values())):
                self.session.chores.start(connection.announce_roots())

    async def refresh(self) -> None:
        """Read the configuration again. Only a server whose entry has changed is restarted."""
        async with self._refreshing:
            self.session.world.reload_settings()
            found = await asyncio.to_thread(self._find)
            self.problems = found.problems
            for problem in found.problems:
                self._warn(problem)
            stale = [s for name, s in self._own.items() if found.items.get(name) != s.definition]
            await asyncio.gather(*(server.stop() for server in stale))
            kept = {name: server for name, server in self._own.items() if server not in stale}
            if not self._is_closed:
                self._own = {n: kept.get(n) or self._start(d) for n, d in found.items.items()}
            self._has_looked = True

    def _find(self) -> Found[Definition]:
        session, world = self.session, self.session.world
        if not session.parent:
            sources = world.feature(Catalogue).sources()
            return Finder(world.launch, world.settings).find(sources, session.agent)
        if session.agent and session.agent.fields.mcp_servers:
            return Finder(world.launch, world.settings).find_inline(session.agent)
        return Found()

    def _start(self, definition: Definition) -> Server:
        self._roots = self._roots or self.host.roots()
        server = Server(definition, self.host, self._changed)
        server.start()
        return server

    def _changed(self, server: Server) -> None:
        self.session.note(ServerChanged(server))
        if server.status in _WORTH_A_WARNING:
            how = "/mcp" if self.session.launch.interactive else f"`roost mcp login {server.name}`"
            advice = f" Use {how}." if server.status == "needs-auth" else ""
            self._warn(f"{server.definition.origin}: {server.trouble}{advice}")

    def _warn(self, text: str) -> None:
        self.session.main.live.advise(self.session.mask(text))

    async def closing(self) -> None:
        self._is_closed = True
        await asyncio.gather(*(server.stop() for server in self._own.values()))


async def _settle(servers: Iterable[Server], seconds: float | None = None) -> None:
    if pending := [server for server in servers if server.status == "pending"]:
        await load_sdk()
        await wait_at_most(seconds, asyncio.gather(*(server.settled() for server in pending)))
