"""One server, as an entry of `mcpServers` defines it."""

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.protocol.topics.mcp import Hold

Scope = Literal["managed", "flag", "agent", "local", "project", "user", "plugin"]
_SCHEMES = {"http": ("http", "https"), "sse": ("http", "https"), "ws": ("ws", "wss")}
_VARIABLE = re.compile(r"\$\{([A-Za-z_][\w.]*)(?::-([^}]*))?\}")


class OAuth(Struct, frozen=True, rename="camel"):
    client_id: str = ""
    callback_port: Annotated[int, Meta(ge=0, le=65535)] = 0
    scopes: str | list[str] | None = None
    auth_server_metadata_url: str = ""


class Spec(Struct, frozen=True, rename="camel"):
    type: str = "stdio"
    command: str = ""
    args: list[str | int] = []
    env: dict[str, str | int] = {}
    url: str = ""
    headers: dict[str, str] = {}
    headers_helper: str = ""
    oauth: OAuth = OAuth()
    timeout: Annotated[float, Meta(gt=0, le=1e12)] | None = None
    """For one call, in milliseconds."""
    always_load: bool = False

    @property
    def is_remote(self) -> bool:
        return self.type in _SCHEMES

    @property
    def argv(self) -> list[str]:
        return [self.command, *map(str, self.args)]

    def with_text(self, change: Callable[[str], str]) -> "Spec":
        return replace(
            self,
            command=change(self.command),
            args=[change(str(argument)) for argument in self.args],
            env={name: change(str(value)) for name, value in self.env.items()},
            url=change(self.url),
            headers={name: change(value) for name, value in self.headers.items()},
            oauth=replace(self.oauth, client_id=change(self.oauth.client_id)),
        )


@dataclass(frozen=True)
class Definition:
    name: str
    scope: Scope
    origin: str
    """The file or flag that it comes from."""
    written: Spec
    spec: Spec
    """With its variables filled in. It may hold secrets, so it is never shown."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """A plugin's placeholders, which are also in the server's environment."""
    hold: Hold | None = None
    keeps_out: bool = False
    """Of an untrusted folder, where `npx` or `python -m` would run what they find."""

    @property
    def prefix(self) -> str:
        """Of its tools and prompts. Rules take the second `__` for the end of a server's name."""
        return f"mcp__{re.sub('__+', '_', identifier(self.name)).strip('_') or '-'}__"

    def qualify(self, name: str) -> str:
        return self.prefix + identifier(name)

    @property
    def target(self) -> str:
        written = self.written
        return shlex.join(written.argv) if written.type == "stdio" else written.url


def identifier(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def read_spec(entry: Any) -> Spec:
    try:
        spec = msgspec.convert(entry, Spec, strict=False)
        if b"\\u0000" in msgspec.json.encode(spec):
            raise RoostError("It holds a null byte.")
    except (msgspec.ValidationError, UnicodeError) as error:
        raise RoostError(f"{str(error).replace('`', '')}.") from None
    if spec.type == "streamable-http":
        spec = replace(spec, type="http")
    if spec.url and "type" not in entry:
        raise RoostError('It has a "url" but no "type". Add "type": "http" (or "sse" or "ws").')
    if spec.type not in ("stdio", "sdk", *_SCHEMES):
        raise RoostError(f"Its type is {spec.type!r}. Choose from stdio, http, sse and ws.")
    if spec.type != "sdk" and not (spec.url if spec.is_remote else spec.command):
        raise RoostError(f'It needs a "{"url" if spec.is_remote else "command"}".')
    return spec


def check_url(spec: Spec) -> None:
    if schemes := _SCHEMES.get(spec.type):
        try:
            parts = urlsplit(spec.url)
            is_valid = parts.scheme in schemes and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise RoostError(f"Its url must be a {schemes[0]}:// or {schemes[1]}:// address.")


def expand(text: str, env: Mapping[str, str], unset: set[str] | None = None) -> str:
    """Fill in `${VAR}` and `${VAR:-default}`. One with no value stays, and joins `unset`."""

    def value(match: re.Match[str]) -> str:
        name, default = match.groups()
        if default is not None:
            return env.get(name) or default
        if name not in env and unset is not None:
            unset.add(name)
        return env.get(name, match[0])

    return _VARIABLE.sub(value, text)
