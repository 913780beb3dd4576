"""Other machines that run sessions, and how this one is reached from a browser."""

import re
from contextlib import suppress
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from roost.app.config.errors import RoostError
from roost.app.config.files import read_object
from roost.app.config.launch import Flags
from roost.app.config.paths import Paths

HOST_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,39}", re.ASCII)
NAME_PREFIX = "CLAUDE_REMOTE_CONTROL_SESSION_NAME_PREFIX"


class HostEntry(Struct, frozen=True, omit_defaults=True):
    ssh: str = ""
    command: tuple[str, ...] = ()
    """A program that ends in `roost daemon pipe`."""
    dir: str = ""
    """Where new sessions start, if not at the same path as here."""

    def __post_init__(self) -> None:
        if bool(self.ssh) == bool(self.command):
            raise ValueError("Expected one of ssh and command")


class RemoteControl(Struct, frozen=True):
    bind: str = "127.0.0.1"
    """The address to listen on."""
    port: Annotated[int, Meta(ge=0, le=65535)] = 0
    """Any free one, if 0."""
    url: str = ""
    """Where a proxy makes it appear."""


class Beside(Struct, frozen=True):
    """What a desktop passes on to the browser's tabs."""

    session: str = ""
    flags: Flags = Flags()


def known_hosts(paths: Paths) -> dict[str, HostEntry]:
    """An entry runs a command here, so none is taken from any file but the user's own."""
    listed, hosts = read_object(paths.settings).get("hosts"), {}
    if isinstance(listed, dict):
        for name, entry in listed.items():
            # Loading the settings warns of a bad one.
            with suppress(msgspec.ValidationError):
                hosts[name] = msgspec.convert(entry, HostEntry)
    return hosts


def host_entry(paths: Paths, name: str) -> HostEntry:
    if not (entry := (hosts := known_hosts(paths)).get(name)):
        advice = f"Choose from {', '.join(hosts)}." if hosts else "`roost host add` adds one."
        raise RoostError(f"There is no host {name}. {advice}")
    return entry
