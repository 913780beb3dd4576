"""Roost's tools as an MCP server on stdio.

Each call goes through a session like a model's, so rules, hooks and the sandbox apply to it.
"""

import asyncio
import os
from contextlib import suppress
from typing import Any

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from msgspec.structs import replace

import roost
from roost.app.config.credentials import NoCredentials, find_endpoint
from roost.app.config.launch import Launch
from roost.app.config.settings import SettingsFiles
from roost.app.engine.calls import end_unfinished_calls, run_calls
from roost.app.engine.driver import Driver
from roost.app.engine.feature import Feature, StopTurn
from roost.app.engine.features import FEATURES
from roost.app.engine.footing import Footing
from roost.app.engine.gate import Gate
from roost.app.engine.history import History
from roost.app.engine.session import Session
from roost.app.engine.store import find_log
from roost.app.protocol.records import CallEnded, Record, Replied
from roost.app.protocol.requests import Target
from roost.app.protocol.usage import Spend

_TOOLS = ("Bash", "Read", "Edit", "Write", "NotebookEdit", "Glob", "Grep", "TaskOutput", "TaskStop")


class _Caller(Feature):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._one_at_a_time = asyncio.Lock()
        self._ended: list[CallEnded] = []

    def recorded(self, record: Record) -> None:
        if isinstance(record, CallEnded):
            self._ended.append(record)

    async def list_tools(self, context: object, params: object) -> types.ListToolsResult:
        world = self.session.world
        tools = [world.tools[name].definition() for name in world.offered_tools()]
        return types.ListToolsResult(tools=[types.Tool(**tool) for tool in tools])

    async def call_tool(
        self, context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        # The SDK cancels at every await, which would cut short a call's clean-up.
        task = self.session.chores.start(self._run(params.name, params.arguments or {}))
        try:
            ended = await asyncio.shield(task)
        finally:
            task.cancel()
        content: list[dict[str, Any]] = [{"type": "text", "text": ended.text}]
        for block in map(self.session.history.blobs.fetch, ended.attachments):
            data = {"mimeType": block["source"]["media_type"]}
            if block["type"] == "image":
                content.append({"type": "image", "data": block["source"]["data"], **data})
            else:
                data |= {"uri": "roost:document", "blob": block["source"]["data"]}
                content.append({"type": "resource", "resource": data})
        failed = ended.outcome != "done"
        return types.CallToolResult.model_validate({"content": content, "isError": failed})

    async def _run(self, name: str, arguments: dict[str, Any]) -> CallEnded:
        session, call = self.session, f"mcp_{os.urandom(6).hex()}"
        use = {"type": "tool_use", "id": call, "name": name, "input": arguments}
        async with self._one_at_a_time:
            self._ended.clear()
            session.record(Replied(session.configured.model, [use], "tool_use", Spend(), 0))
            try:
                with suppress(StopTurn):
                    await run_calls(session)
            finally:
                end_unfinished_calls(session)
            return self._ended[-1]


async def serve(launch: Launch) -> None:
    """Asking the user is the client's job, so only what a rule or a guard holds back is refused."""
    flags = replace(
        launch.flags,
        tools=_TOOLS,
        allowed_tools=_TOOLS,
        permission_mode="default",
        strict_mcp_config=True,
        no_session_persistence=True,
    )
    launch = _with_some_key(replace(launch, flags=flags))
    history = History(find_log(launch, Target())[0], create=True)
    with history.closed_on_error():
        footing = Footing(launch, history.state)
        driver = Driver(Session(history, footing, Gate(), (*FEATURES, _Caller)), lambda: None)
    caller = driver.session.world.feature(_Caller)
    server: Server[Any] = Server(
        "roost",
        version=roost.__version__,
        on_list_tools=caller.list_tools,
        on_call_tool=caller.call_tool,
    )
    try:
        for feature in driver.session.features:
            await feature.preparing(by_user=True)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    finally:
        await driver.end()


def _with_some_key(launch: Launch) -> Launch:
    """A session needs one, although this one asks no model."""
    try:
        find_endpoint(SettingsFiles(launch).current(), launch.paths)
    except NoCredentials:
        return replace(launch, environ=launch.environ + b"\0ANTHROPIC_API_KEY=none")
    return launch
