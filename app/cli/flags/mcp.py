from argparse import ArgumentParser, Namespace
from typing import Any

from roost.app.cli.flags.values import file_named, json_object
from roost.app.config.errors import RoostError


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("MCP servers").add_argument
    flag(
        "--mcp-config",
        metavar="JSON",
        nargs="+",
        action="extend",
        help="more servers, inline or in files",
    )
    flag("--strict-mcp-config", action="store_true", help="use only those of --mcp-config")


def read(options: Namespace) -> dict[str, Any]:
    servers: dict[str, Any] = {}
    for value in options.mcp_config or ():
        if not isinstance(more := json_object(value, "--mcp-config").get("mcpServers"), dict):
            raise RoostError('--mcp-config: expected an object under "mcpServers".')
        servers |= more
    return {
        "mcp_config": servers or None,
        "mcp_files": tuple(filter(None, map(file_named, options.mcp_config or ()))),
        "strict_mcp_config": options.strict_mcp_config,
    }
