"""The headers for a remote server: its own, and those that its `headersHelper` prints."""

import re
from subprocess import DEVNULL

import msgspec

from roost.app.config.child import Flooded, in_shell, run_child
from roost.app.extensions.mcp.definitions import Definition
from roost.app.extensions.mcp.host import Host, ServerError

_HELPER_SECONDS = 10
_LONGEST_OUTPUT = 64 << 10
_CREDENTIAL = re.compile(r"TOKEN|SECRET|PASSWORD|KEY|AUTH|CREDENTIAL|CUSTOM_HEADERS", re.IGNORECASE)


async def headers_for(server: Definition, host: Host) -> dict[str, str]:
    printed = await _from_helper(server, host) if server.spec.headers_helper else {}
    headers = {
        name.lower(): value.strip() for name, value in (server.spec.headers | printed).items()
    }
    for name, value in headers.items():
        # The HTTP client's own complaint would quote the value.
        if not (value.isascii() and value.isprintable()):
            raise ServerError(f"Its {name} header holds a character that no header can.")
    return headers


async def _from_helper(server: Definition, host: Host) -> dict[str, str]:
    env = host.env_for(server)
    if server.scope in ("project", "plugin", "agent"):
        env = {name: value for name, value in env.items() if not _CREDENTIAL.search(name)}
        url = server.written.url
    else:
        url = server.spec.url
    env |= {"CLAUDE_CODE_MCP_SERVER_NAME": server.name, "CLAUDE_CODE_MCP_SERVER_URL": url}
    # A relative path in the user's own command must not lead into whichever project is open.
    is_global = server.scope in ("user", "managed")
    usual = host.launch.paths.home if is_global else host.folder_for(server)
    try:
        helper = await run_child(
            in_shell(server.spec.headers_helper),
            server.variables.get("CLAUDE_PLUGIN_ROOT", usual),
            env,
            stderr=DEVNULL,
            umask=host.launch.umask,
            seconds=_HELPER_SECONDS,
            most_bytes=_LONGEST_OUTPUT,
        )
        if helper.code:
            raise ServerError(f"Its headersHelper ended with exit code {helper.code}.")
        return msgspec.json.decode(helper.stdout, type=dict[str, str])
    except TimeoutError:
        raise ServerError(f"Its headersHelper took over {_HELPER_SECONDS} s.") from None
    except Flooded:
        raise ServerError("Its headersHelper printed too much.") from None
    except msgspec.DecodeError:
        raise ServerError("Its headersHelper did not print a JSON object of strings.") from None
