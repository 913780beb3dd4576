"""One connection to a server, from its handshake until it ends."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from typing import Any, NoReturn

import mcp_types as types
from mcp.client.client import Client
from mcp.shared import exceptions as errors
from pydantic import BaseModel

import roost
from roost.app.config.env import number
from roost.app.config.waiting import wait_at_most
from roost.app.extensions.mcp.definitions import Definition
from roost.app.extensions.mcp.host import Host, Json, NeedsSignIn, ServerError
from roost.app.extensions.mcp.offers import Offers
from roost.app.extensions.mcp.sdk.failures import explained
from roost.app.extensions.mcp.sdk.listing import as_json, offers_of
from roost.app.extensions.mcp.sdk.streams import paced
from roost.app.extensions.mcp.sdk.transports import Transport

OnOffers = Callable[["Connection", Offers], None]
_LIST_CHANGES = (
    types.ToolListChangedNotification,
    types.PromptListChangedNotification,
    types.ResourceListChangedNotification,
)
_SECONDS_BETWEEN_LISTINGS = 0.2
_SECONDS_BEFORE_LISTENING_AGAIN = 5
_SECONDS_FOR_NEWS = 2
_MOST_OPEN_QUESTIONS = 4
# Failures reach the user in words. The SDK's log would let a server fill the disk with them.
logging.getLogger("mcp").setLevel(logging.CRITICAL)
logging.getLogger("client").setLevel(logging.CRITICAL)


async def stay_connected(
    server: Definition, host: Host, start_seconds: float, on_offers: OnOffers
) -> NoReturn:
    """Raises a `ServerError` that says why the connection could not be made, or has ended."""
    # Many older servers hang or exit on the newer greeting, and only HTTP gains much from it.
    modes = ["auto"] if server.spec.type == "http" else ["legacy", "auto"]
    while True:
        connection = Connection(server, host)
        try:
            await connection.hold(modes.pop(0), start_seconds, on_offers)
        except Exception as error:
            if not (modes and connection.refused_greeting):
                raise connection.end(error) from None
        finally:
            connection.end(ServerError("Its connection was closed."))


class _Timing:
    """Of one request."""

    def __init__(self) -> None:
        self.began = self.last_progress = time.monotonic()


class Connection:
    _client: Client

    def __init__(self, server: Definition, host: Host) -> None:
        self._server, self._host = server, host
        self._transport = Transport(server, host)
        self.ending: asyncio.Future[ServerError] = asyncio.get_running_loop().create_future()
        self._has_news = asyncio.Event()
        self._is_current = asyncio.Event()
        self._last_answer = 0.0
        self.open_questions = 0
        self.refused_greeting = False
        self.was_forgotten = False
        """The server no longer knows this session."""

    async def hold(self, mode: str, start_seconds: float, on_offers: OnOffers) -> NoReturn:
        async with AsyncExitStack() as stack:
            try:
                async with asyncio.timeout(start_seconds):
                    await self._greet(stack, mode)
                    offers = await offers_of(self._client)
                listener = asyncio.create_task(self._listen())
                stack.callback(listener.cancel)
                while True:
                    on_offers(self, offers)
                    self._is_current.set()
                    await asyncio.wait([self.ending], timeout=_SECONDS_BETWEEN_LISTINGS)
                    await self._has_news.wait()
                    if self.ending.done():
                        raise self.ending.result()
                    self._has_news.clear()
                    async with asyncio.timeout(start_seconds):
                        offers = await offers_of(self._client)
            except TimeoutError:
                raise ServerError(
                    f"It gave no answer in {start_seconds:g} s (MCP_TIMEOUT)."
                ) from None

    async def _greet(self, stack: AsyncExitStack, mode: str) -> None:
        incoming, outgoing = await self._transport.open(stack)
        client = Client(
            paced(incoming, outgoing, self.end),
            mode=mode,
            client_info=types.Implementation(name="roost", version=roost.__version__),
            list_roots_callback=self._list_roots,
            elicitation_callback=self._elicit,
            message_handler=self._hear,
            validate_tool_results=False,
            cache=None,
        )
        try:
            self._client = await stack.enter_async_context(client)
        except* errors.MCPError:
            self.refused_greeting = not self.ending.done()
            raise

    def end(self, cause: BaseException) -> ServerError:
        """The first cause is the real one."""
        if not self.ending.done():
            error = self._explain(cause)
            if remarks := self._transport.remarks():
                error = ServerError(f"{error} {remarks}")
            self.ending.set_result(error)
            self._has_news.set()
        return self.ending.result()

    def _explain(self, cause: BaseException) -> ServerError:
        error, status = explained(cause, self._server), self._transport.last_status
        if status < 400 or isinstance(error, NeedsSignIn):
            return error
        if status not in (401, 403):
            return ServerError(f"It answered with HTTP status {status}. {error}")
        if self._transport.can_sign_in:
            return NeedsSignIn()
        return ServerError(f"It refused its Authorization header, with HTTP status {status}.")

    async def call(self, tool: str, arguments: Json, on_progress: Callable[[str], object]) -> Json:
        timing = _Timing()

        async def progress(progress: float, total: float | None, message: str | None) -> None:
            timing.last_progress = time.monotonic()
            share = f"{progress:g} of {total:g}" if total else f"{progress:g}"
            on_progress(f"{share} {(message or '')[:500]}".strip())

        async def send() -> BaseModel:
            try:
                return await self._client.call_tool(tool, arguments, progress_callback=progress)
            except errors.MCPError as error:
                if error.code != types.URL_ELICITATION_REQUIRED:
                    raise
                for page in errors.UrlElicitationRequiredError.from_error(error.error).elicitations:
                    if (await self._elicit(None, page)).action != "accept":
                        raise
            return await self._client.call_tool(tool, arguments, progress_callback=progress)

        answer = await self._answer(send(), timing)
        # If the call has changed its tools, the next request should have them.
        await wait_at_most(_SECONDS_FOR_NEWS, self._is_current.wait())
        return answer

    async def read(self, uri: str) -> Json:
        return await self._answer(self._client.read_resource(uri), _Timing())

    async def prompt(self, name: str, arguments: dict[str, str]) -> Json:
        return await self._answer(self._client.get_prompt(name, arguments), _Timing())

    async def announce_roots(self) -> None:
        if self._client.session.discover_result is None:
            with suppress(Exception):
                await self._client.session.send_notification(types.RootsListChangedNotification())

    async def _answer(self, request: Coroutine[Any, Any, BaseModel], timing: _Timing) -> Json:
        task = asyncio.create_task(request)
        try:
            await self._wait_for(task, timing)
            return as_json(task.result())
        except Exception as cause:
            self.was_forgotten |= isinstance(cause, errors.SessionNotFoundError)
            if isinstance(cause, errors.ConnectionClosedError):
                await asyncio.wait([self.ending], timeout=2)
            if isinstance(error := self._explain(cause), NeedsSignIn):
                self.end(error)
            raise self.ending.result() if self.ending.done() else error from None
        finally:
            task.cancel()

    async def _wait_for(self, task: asyncio.Task[Any], timing: _Timing) -> None:
        env, spec, began = self._host.env(), self._server.spec, timing.began
        most = (spec.timeout or number(env, "MCP_TOOL_TIMEOUT", 100_000_000)) / 1000
        usual = 300_000 if spec.is_remote else 1_800_000
        silence = number(env, "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT", usual) / 1000 or most
        silence = most if spec.timeout else silence
        while not task.done():
            if self.ending.done():
                raise self.ending.result()
            now = time.monotonic()
            last_heard = max(timing.last_progress, self._last_answer)
            quiet_since = now if self.open_questions else last_heard
            if now >= began + most:
                raise ServerError(f"It did not finish in {most:g} s, and may have partly acted.")
            if now >= quiet_since + silence:
                raise ServerError(f"It was silent for {silence:g} s, and may have partly acted.")
            left = min(began + most, quiet_since + silence) - now
            either: list[asyncio.Future[Any]] = [task, self.ending]
            await asyncio.wait(either, timeout=left, return_when=asyncio.FIRST_COMPLETED)

    async def _hear(self, message: object) -> None:
        if isinstance(message, _LIST_CHANGES):
            self._expect_news()

    async def _listen(self) -> None:
        """Since 2026-07-28, a server tells of changes only on request."""
        if self._client.session.discover_result is None:
            return
        with suppress(Exception):
            while True:
                async with self._client.listen(
                    tools_list_changed=True, prompts_list_changed=True, resources_list_changed=True
                ) as changes:
                    with suppress(Exception):
                        async for _ in changes:
                            self._expect_news()
                # Asking again also shows whether it is still there.
                self._expect_news()
                await asyncio.sleep(_SECONDS_BEFORE_LISTENING_AGAIN)

    def _expect_news(self) -> None:
        self._is_current.clear()
        self._has_news.set()

    async def _list_roots(self, context: object) -> types.ListRootsResult:
        roots = [{"uri": root.as_uri(), "name": root.name} for root in self._host.roots()]
        return types.ListRootsResult.model_validate({"roots": roots})

    async def _elicit(
        self, context: object, params: types.ElicitRequestParams
    ) -> types.ElicitResult:
        if self.open_questions >= _MOST_OPEN_QUESTIONS:
            return types.ElicitResult(action="cancel")
        self.open_questions += 1
        try:
            answer = await self._host.elicit(self._server.name, as_json(params))
            return types.ElicitResult.model_validate(answer)
        finally:
            self.open_questions -= 1
            self._last_answer = time.monotonic()
