"""Which machine a request is for. The empty name is this one."""

from typing import Any

from msgspec.structs import asdict

from roost.app.config.errors import RoostError
from roost.app.protocol.requests import Request


class Owners:
    def __init__(self) -> None:
        self._hosts: dict[str, str] = {}

    def claim(self, host: str, *keys: str) -> bool:
        """A host cannot take over another machine's id, or it would get what is typed there."""
        if host and any(self._hosts.get(key, host) != host for key in keys):
            return False
        self._hosts |= dict.fromkeys(keys, host)
        return True

    def host_for(self, request: Request[Any]) -> str:
        """That of the row or session that it names, or else that of its launch."""
        fields = asdict(request)
        keys = filter(None, map(fields.get, ("row", "session", "other")))
        if len(hosts := {self._hosts.get(key, "") for key in keys}) > 1:
            raise RoostError("Those sessions are on different machines.")
        if hosts:
            return hosts.pop()
        return launch.host if (launch := fields.get("launch")) else ""
