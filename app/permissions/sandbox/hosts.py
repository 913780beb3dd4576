"""Matching a destination against `allowedDomains` and `deniedDomains`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_ENTRY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.*-]+?)\.?)(?::(\d{1,5}))?", re.ASCII)


class Host(NamedTuple):
    name: str
    port: int | None

    @classmethod
    def parse(cls, text: str, default_port: int | None = None) -> "Host | None":
        if not (match := _ENTRY.fullmatch(text.lower())):
            return None
        address, name, port = match.groups()
        return cls(address or name, int(port) if port else default_port)

    def __str__(self) -> str:
        name = f"[{self.name}]" if ":" in self.name else self.name
        return name if self.port in (None, 80, 443) else f"{name}:{self.port}"

    def is_among(self, entries: Iterable[str]) -> bool:
        return any(
            entry
            and entry.port in (None, self.port)
            and (
                entry.name in ("*", self.name)
                or (entry.name.startswith("*.") and self.name.endswith(entry.name[1:]))
            )
            for entry in map(Host.parse, entries)
        )
