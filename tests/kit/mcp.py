"""Configuring the MCP servers in `tests/mcp/servers`."""

import json
import sys
from pathlib import Path

from roost.app.cli import mcp

SERVERS = Path(__file__).parents[1] / "mcp" / "servers"


def plain(*arguments, **fields):
    """The entry of a small stdio server that starts at once."""
    return {"command": sys.executable, "args": [str(SERVERS / "plain.py"), *arguments], **fields}


def flags(*more, **servers):
    """For a session whose only server, unless others are given, is `box` and needs no approval."""
    return (
        *more,
        "--allowedTools",
        "mcp__box",
        "--mcp-config",
        config(**servers or {"box": plain()}),
    )


def mcp_command(machine, *arguments, output=None):
    return machine.run_here(mcp, *arguments, output=output)


def text_of(result):
    content = result["content"]
    return content if isinstance(content, str) else content[0]["text"]


async def connected(me, count=1):
    """Wait in `/mcp`, as a user would."""
    await me.ask("/mcp")
    await me.until(lambda: me.screen.count("connected ·") == count)
    await me.press("escape")


def config(**servers):
    return json.dumps({"mcpServers": servers})


def browser(machine, *, visits):
    """Give the machine a browser. The file that this returns will hold the address it opened."""
    opened = machine.home / "opened"
    visit = f"{sys.executable} -c 'import sys, urllib.request as u; u.urlopen(sys.argv[1])' \"$1\""
    script = (
        f'#!/bin/sh\nprintf %s "$1" > {opened}.new; mv {opened}.new {opened}\n{visit * visits}\n'
    )
    machine.home.write("browser", script).chmod(0o755)
    machine.env["BROWSER"] = str(machine.home / "browser")
    return opened
