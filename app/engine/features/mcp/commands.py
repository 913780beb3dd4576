"""Prompts that start with `/mcp`: a server's own prompts, and `/mcp` sent without a terminal."""

import re
import shlex
from contextlib import suppress

from roost.app.config.errors import RoostError
from roost.app.engine.feature import Feature, StopTurn
from roost.app.engine.features.hooks.expansion import allow_expansion
from roost.app.engine.features.mcp.content import as_mention
from roost.app.engine.features.mcp.managing import manage
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.engine.state import Fold
from roost.app.extensions.mcp.offers import PromptOffer
from roost.app.extensions.mcp.server import Server
from roost.app.protocol import records as r
from roost.app.protocol.dialogs import Choice, Dialog, Prose
from roost.app.protocol.topics.mcp import COMMAND, McpCommandTaken, action_in
from roost.app.protocol.topics.prompt import MentionsRead

_NEEDS_TERMINAL = "Open this session to manage MCP servers"


class Untaken(Fold):
    def __init__(self) -> None:
        self.prompts: list[tuple[int, str]] = []

    def apply(self, record: r.Record) -> None:
        if isinstance(record, McpCommandTaken):
            del self.prompts[:1]
        elif (
            isinstance(record, r.Prompted) and not record.is_verbatim and COMMAND.match(record.text)
        ):
            self.prompts.append((record.id, record.text))


class McpCommands(Feature):
    main_only = True

    @property
    def _servers(self) -> McpServers:
        return self.session.world.feature(McpServers)

    async def before_expansion(self, text: str) -> None:
        if not (match := COMMAND.match(text)):
            return
        if match["name"] != "mcp":
            _arguments((await self._prompt_named(match["name"]))[1], match["rest"])
        elif match["rest"].strip():
            action_in(match["rest"])

    async def before_request(self) -> None:
        session = self.session
        untaken = session.history.fold(Untaken)
        while untaken.prompts:
            prompt, text = untaken.prompts[0]
            session.record(McpCommandTaken())
            match = COMMAND.match(text)
            assert match
            if match["name"] == "mcp":
                await self._manage(
                    match["rest"].strip(), is_alone=len(session.state.turn_prompts) < 2
                )
            else:
                await self._expand(prompt, match)

    async def _prompt_named(self, name: str) -> tuple[Server, PromptOffer]:
        await self._servers.found()
        if server := self._servers.behind(name):
            await server.ready()
            for prompt in server.offers.prompts:
                if server.definition.qualify(prompt.name) == name:
                    return server, prompt
        raise RoostError(f"Unknown command /{name}. No MCP server has that prompt.")

    async def _expand(self, number: int, match: re.Match[str]) -> None:
        session, name = self.session, match["name"]
        try:
            server, prompt = await self._prompt_named(name)
            arguments = match["rest"].strip()
            await allow_expansion(session, "mcp_prompt", name, arguments, "mcp", match[0])
            answer = await server.prompt(prompt.name, _arguments(prompt, match["rest"]))
        except RoostError:
            session.record(r.Reminded("That command failed to load. Do not act on it."))
            raise
        blocks = [message["content"] for message in answer["messages"]]
        mention = await as_mention(session, prompt.name, f"/{name} stands for:", blocks)
        session.record(MentionsRead(number, [mention]))

    async def _manage(self, words: str, *, is_alone: bool) -> None:
        session = self.session
        session.record(r.Reminded("Roost has handled that /mcp command. Do not act on it."))
        action, name = action_in(words) if words else (None, "")
        if action:
            report = await manage(session, action, name)
        else:
            report = "\n".join(map(str, self._servers.all.values())) or "No MCP server is set up."
            if session.launch.interactive:
                body = Prose(f"{report}\n\nClose this, and run /mcp again.")
                close = Choice("close", "Close")
                await session.questions.ask(Dialog(_NEEDS_TERMINAL, (body,), (close,), "close"))
        if is_alone and not session.state.replies_in_turn:
            raise StopTurn(r.TurnEnded("done", report))
        session.notice("info", report)


def _arguments(prompt: PromptOffer, text: str) -> dict[str, str]:
    """They are given in order, and the last takes whatever is left."""
    names, words = [argument.name for argument in prompt.arguments], text.split()
    # An apostrophe is no reason to refuse it.
    with suppress(ValueError):
        words = shlex.split(text)
    if len(words) > len(names) > 0:
        words[len(names) - 1 :] = [" ".join(words[len(names) - 1 :])]
    given = dict(zip(names, words, strict=False))
    if missing := [a.name for a in prompt.arguments if a.required and a.name not in given]:
        raise RoostError(f"The prompt {prompt.name} needs {', '.join(missing)}: {prompt.hint}")
    return given
