"""One server for as long as a session has it: connecting, reconnecting, and taking requests."""

import asyncio
import importlib
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, Any

from roost.app.config.env import number
from roost.app.config.errors import RoostError
from roost.app.config.imports import long_lived_objects
from roost.app.config.waiting import wait_at_most
from roost.app.extensions.mcp.definitions import Definition
from roost.app.extensions.mcp.host import Host, Json, NeedsSignIn, ServerError
from roost.app.extensions.mcp.offers import Offers
from roost.app.extensions.sources import UNTRUSTED
from roost.app.model.client import load_sdk as load_model_sdk
from roost.app.protocol.topics.mcp import PromptEntry, ServerEntry, ServerStatus

if TYPE_CHECKING:
    from roost.app.extensions.mcp.sdk.connection import Connection

RETRY_SECONDS = (1.0, 2.0, 4.0, 8.0, 16.0)
# Servers that start with the session would take the processor from its first screen and request.
_HEAD_START_SECONDS = 0.25
_ADVICE: dict[ServerStatus, str] = {
    "disabled": "It is disabled.",
    "unapproved": "It waits for your approval.",
    "rejected": "You have not approved it.",
    "untrusted": f"It was not started: {UNTRUSTED}.",
    "blocked": "It is blocked by allowedMcpServers, deniedMcpServers or managed-mcp.json.",
}


@cache
def _loading() -> Future[None]:
    def load() -> None:
        # The two share libraries, which are not safe to import from two threads at once.
        load_model_sdk().result()
        with long_lived_objects():
            importlib.import_module(f"{__package__}.sdk.connection")

    return ThreadPoolExecutor(1).submit(load)


async def load_sdk() -> None:
    await asyncio.shield(asyncio.wrap_future(_loading()))


class Server:
    def __init__(
        self,
        definition: Definition,
        host: Host,
        on_change: Callable[["Server"], object] = lambda server: None,
    ) -> None:
        self.definition, self.name, self.host = definition, definition.name, host
        self.status: ServerStatus = "pending"
        self.error = ""
        self.offers = Offers()
        self.challenge: Any = None
        """What it said when it asked for a sign-in."""
        self.connection: Connection | None = None
        self._on_change = on_change
        self._is_settled = asyncio.Event()
        self._is_wanted = asyncio.Event()
        self._keeper: asyncio.Task[None] | None = None
        self._dismissed: asyncio.Task[None] | None = None

    def start(self) -> None:
        if hold := self.definition.hold:
            self._become(hold, _ADVICE[hold])
        else:
            self._become("pending")
            self._keeper = asyncio.create_task(self._keep(self._keeper))

    def restart(self) -> None:
        self._let_go()
        self.start()

    async def stop(self) -> None:
        self._let_go()
        self._become("disabled", _ADVICE["disabled"])
        if self._keeper:
            await asyncio.wait([self._keeper])

    async def settled(self) -> None:
        self._is_wanted.set()
        while self.status == "pending":
            await self._is_settled.wait()

    async def ready(self) -> "Connection":
        await self.settled()
        if not self.connection:
            raise ServerError(self.trouble)
        return self.connection

    @property
    def trouble(self) -> str:
        return f"The MCP server {self.name} is not connected. {self.error}"

    async def call(self, tool: str, arguments: Json, on_progress: Callable[[str], object]) -> Json:
        return await self._request(lambda c: c.call(tool, arguments, on_progress))

    async def read(self, uri: str) -> Json:
        return await self._request(lambda connection: connection.read(uri))

    async def prompt(self, name: str, arguments: dict[str, str]) -> Json:
        return await self._request(lambda connection: connection.prompt(name, arguments))

    def entry(self) -> ServerEntry:
        definition, offers = self.definition, self.offers
        return ServerEntry(
            self.name,
            self.status,
            self.error,
            definition.scope,
            definition.origin,
            definition.spec.type,
            definition.target,
            {tool.name: tool.description[:200] for tool in offers.tools},
            {
                each.name: PromptEntry(
                    f"/{definition.qualify(each.name)}", each.hint, each.description[:200]
                )
                for each in offers.prompts
            },
            {resource.uri: resource.name[:200] for resource in offers.resources},
        )

    def __str__(self) -> str:
        return str(self.entry())

    async def _request(self, send: Callable[["Connection"], Awaitable[Json]]) -> Json:
        for is_last_try in (False, True):
            connection = await self.ready()
            try:
                return await send(connection)
            except ServerError as error:
                if is_last_try or not connection.was_forgotten:
                    raise ServerError(f"The MCP server {self.name} failed. {error}") from None
                # It has restarted, and refused the request unread.
                if connection is self.connection:
                    self.restart()
        raise AssertionError

    def _let_go(self) -> None:
        # A second cancellation would cut short the clean-up that the first began.
        # `cancelling()` cannot tell, as it also counts a timeout that has just expired.
        if self._keeper and self._keeper is not self._dismissed:
            self._dismissed = self._keeper
            self._keeper.cancel()

    def _become(self, status: ServerStatus, error: str = "") -> None:
        self.status, self.error = status, error
        if status != "connected":
            self.connection = None
        if status not in ("connected", "pending"):
            self.offers = Offers()
        (self._is_settled.clear if status == "pending" else self._is_settled.set)()
        self._on_change(self)

    def _lost(self, connection: "Connection") -> None:
        """Requests wait from now on, while its processes are ended."""
        if connection is self.connection:
            self._become("pending")

    async def _keep(self, earlier: asyncio.Task[None] | None) -> None:
        if earlier:
            await asyncio.wait([earlier])
        await wait_at_most(_HEAD_START_SECONDS, self._is_wanted.wait())
        await load_sdk()
        from roost.app.extensions.mcp.sdk.connection import stay_connected

        retries: list[float] = []

        def on_offers(connection: "Connection", offers: Offers) -> None:
            retries[:] = RETRY_SECONDS if self.definition.spec.is_remote else ()
            if connection is not self.connection:
                connection.ending.add_done_callback(lambda _: self._lost(connection))
            self.connection, self.offers = connection, offers
            self._become("connected")

        while True:
            try:
                seconds = number(self.host.env(), "MCP_TIMEOUT", 30_000) / 1000
                await stay_connected(self.definition, self.host, seconds, on_offers)
            except NeedsSignIn as error:
                self.challenge = error.challenge
                return self._become("needs-auth", str(error))
            except RoostError as error:
                if not retries:
                    return self._become("failed", str(error))
                self._become("pending", str(error))
            await asyncio.sleep(retries.pop(0))
