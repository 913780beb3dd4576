"""The `sandbox` setting."""

from typing import Literal

from msgspec import Struct


class Filesystem(Struct, frozen=True, rename="camel"):
    allow_write: list[str] = []
    deny_write: list[str] = []
    allow_read: list[str] = []
    deny_read: list[str] = []
    disabled: bool = False


class Network(Struct, frozen=True, rename="camel"):
    allowed_domains: list[str] = []
    denied_domains: list[str] = []
    strict_allowlist: bool = False
    allow_managed_domains_only: bool = False
    allow_all_unix_sockets: bool = False


class SecretFile(Struct, frozen=True):
    path: str
    mode: Literal["deny", "mask"] = "deny"


class SecretVariable(Struct, frozen=True):
    name: str
    mode: Literal["deny", "mask"] = "deny"


class Credentials(Struct, frozen=True, rename="camel"):
    files: list[SecretFile] = []
    env_vars: list[SecretVariable] = []


class Sandbox(Struct, frozen=True, rename="camel"):
    enabled: bool = False
    fail_if_unavailable: bool = False
    auto_allow_bash_if_sandboxed: bool = True
    allow_unsandboxed_commands: bool = True
    excluded_commands: list[str] = []
    filesystem: Filesystem = Filesystem()
    network: Network = Network()
    credentials: Credentials = Credentials()
