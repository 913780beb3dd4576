"""Configuring the MCP servers in `tests/mcp/servers`."""

import json
import sys
from pathlib import Path

SERVERS = Path(__file__).parents[1] / "mcp" / "servers"


def plain(*arguments, **fields):
    """The entry of a small stdio server that starts at once."""
    return {"command": sys.executable, "args": [str(SERVERS / "plain.py"), *arguments], **fields}


def config(**servers):
    return json.dumps({"mcpServers": servers})
