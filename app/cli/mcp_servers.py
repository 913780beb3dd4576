"""The `roost mcp` commands that talk to servers."""

import asyncio
import os
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from roost.app.cli.shell import launch_here
from roost.app.config.credentials import find_endpoint
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.secrets import without_keys
from roost.app.config.settings import Settings, SettingsFiles
from roost.app.extensions.finding import all_sources
from roost.app.extensions.mcp.browser import open_in_browser
from roost.app.extensions.mcp.definitions import Definition
from roost.app.extensions.mcp.discovery import Finder
from roost.app.extensions.mcp.host import Host
from roost.app.extensions.mcp.server import Server
from roost.app.protocol.text import printable
from roost.app.protocol.topics.mcp import STATUS_WORDS, ServerEntry

_SIGN_IN_SECONDS = 600


def run(options: Namespace) -> int:
    if options.verb == "serve":
        from roost.app.daemon.tool_server import serve

        asyncio.run(serve(launch_here(interactive=False)))
        return 0
    launch = launch_here()
    settings = SettingsFiles(launch).current()
    found = Finder(launch, settings).find(all_sources(launch, settings))
    for problem in found.problems:
        print(printable(problem), file=sys.stderr)
    env, owner = _without_credential(launch, settings), f"mcp-{os.urandom(6).hex()}"
    host = Host(launch, lambda: env, lambda: [Path(launch.directory)], owner)
    if options.verb == "list":
        entries = asyncio.run(_check(host, *found.items.values()))
        lines = [_line(entry) for entry in entries]
    elif not (server := found.items.get(options.name)):
        raise RoostError(f"There is no MCP server {options.name!r}. `roost mcp list` names them.")
    elif options.verb == "get":
        lines = _details(server, *asyncio.run(_check(host, server)))
    elif options.verb == "login":
        asyncio.run(_log_in(server, host, opens_browser=not options.no_browser))
        lines = [f"Signed in to {server.name}."]
    else:
        from roost.app.extensions.mcp.sdk.sign_in import sign_out

        asyncio.run(sign_out(server, host))
        lines = [f"Signed out of {server.name}."]
    print(printable("\n".join(lines)) or "There are no MCP servers. Add one with `roost mcp add`.")
    return 0


def _without_credential(launch: Launch, settings: Settings) -> dict[str, str]:
    """What a session would give its servers."""
    with suppress(RoostError):
        return without_keys(settings, find_endpoint(settings, launch.paths).source)
    return without_keys(settings)


async def _check(host: Host, *definitions: Definition) -> list[ServerEntry]:
    servers = [Server(definition, host) for definition in definitions]
    try:
        for server in servers:
            server.start()
        await asyncio.gather(*(server.settled() for server in servers))
        return [server.entry() for server in servers]
    finally:
        await asyncio.gather(*(server.stop() for server in servers))


def _line(entry: ServerEntry) -> str:
    state = STATUS_WORDS[entry.status]
    if entry.status == "connected":
        state += f" ({entry.counts})"
    cause = "".join(f"\n  {line}" for line in entry.error.splitlines())
    return f"{entry.name}: {entry.target} - {state}{cause}"


def _details(server: Definition, entry: ServerEntry) -> list[str]:
    facts = {
        "Scope": f"{entry.scope}, from {entry.origin}",
        "Type": entry.transport,
        # Their values are often secrets.
        "Variables": ", ".join(server.written.env),
        "Headers": ", ".join(server.written.headers),
        "Tools": ", ".join(entry.tools),
        "Prompts": ", ".join(entry.prompts),
    }
    return [_line(entry), *(f"  {term}: {text}" for term, text in facts.items() if text)]


async def _log_in(server: Definition, host: Host, *, opens_browser: bool) -> None:
    from roost.app.extensions.mcp.sdk.sign_in import signing_in

    loop = asyncio.get_running_loop()
    async with signing_in(server, host, None) as attempt:

        def read_address() -> None:
            if not (line := sys.stdin.readline()):
                loop.remove_reader(sys.stdin)
            elif not attempt.take(line):
                print("That is not the address that this sign-in ended on.", file=sys.stderr)

        advice = "If the browser is on another machine, paste the address that it ends on."
        print(f"Sign in at:\n\n{printable(attempt.url)}\n\n{advice}", flush=True)
        if opens_browser:
            await open_in_browser(attempt.url, host.launch)
        # A file or /dev/null cannot be watched, and holds no answer.
        with suppress(OSError, ValueError):
            loop.add_reader(sys.stdin, read_address)
        if not (await asyncio.wait([attempt.redirect], timeout=_SIGN_IN_SECONDS))[0]:
            raise RoostError(f"Nobody signed in within {_SIGN_IN_SECONDS // 60} minutes.")
