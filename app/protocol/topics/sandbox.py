from msgspec import Struct

from roost.app.config.sandbox import Sandbox
from roost.app.protocol.requests import Request

NETWORK_REQUEST = "Let a sandboxed command reach"
"""How the title of that question starts."""


class SandboxReport(Struct):
    settings: Sandbox
    obstacle: str
    """Why it cannot work on that machine."""
    zones: list[tuple[str, str]]
    """Each path, and what a command may do there."""


class ConfigureSandbox(Request[SandboxReport], tag="sandbox"):
    session: str
    switches: dict[str, bool] = {}  # noqa: RUF012
    """Keys of the `sandbox` setting to save in the local file."""
