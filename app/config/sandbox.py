"""The `sandbox` setting."""

from typing import Literal

from msgspec import Struct


class Filesystem(Struct, frozen=True, rename="camel"):
    allow_write: list[str] = []
    """More paths that commands may write. Here `/p` is absolute, and `p` is in the project."""
    deny_write: list[str] = []
    """Paths that they may not. A denial wins."""
    allow_read: list[str] = []
    """Exceptions to `denyRead`. The narrower wins."""
    deny_read: list[str] = []
    """More paths to hide."""
    disabled: bool = False
    """Confines only the network. A repository cannot turn it on."""


class Network(Struct, frozen=True, rename="camel"):
    allowed_domains: list[str] = []
    """Hosts reached unasked: `host`, `*.host`, `host:port` or `[ipv6]`."""
    denied_domains: list[str] = []
    """Hosts never reached. A denial wins."""
    strict_allowlist: bool = False
    """Refuses other hosts without asking."""
    allow_managed_domains_only: bool = False
    """Only managed settings' domains count, and nothing asks."""
    allow_all_unix_sockets: bool = False
    """Lets commands use Unix sockets."""


class SecretFile(Struct, frozen=True):
    path: str
    mode: Literal["deny", "mask"] = "deny"


class SecretVariable(Struct, frozen=True):
    name: str
    mode: Literal["deny", "mask"] = "deny"


class Credentials(Struct, frozen=True, rename="camel"):
    files: list[SecretFile] = []
    """Files to hide, as `[{"path": …}]`."""
    env_vars: list[SecretVariable] = []
    """Variables to hide, as `[{"name": …}]`."""


class Sandbox(Struct, frozen=True, rename="camel"):
    enabled: bool = False
    """Confines shell commands and all that they start."""
    fail_if_unavailable: bool = False
    """A session does not start if the sandbox cannot."""
    auto_allow_bash_if_sandboxed: bool = True
    """Confined commands run unasked."""
    allow_unsandboxed_commands: bool = True
    """The model may ask to run a command unconfined."""
    excluded_commands: list[str] = []
    """Such as `docker *`. A script runs unconfined, under the usual rules, if every command in it
    matches."""
    filesystem: Filesystem = Filesystem()
    network: Network = Network()
    credentials: Credentials = Credentials()
