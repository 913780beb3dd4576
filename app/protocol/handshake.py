"""The first line each way. Its shape never changes, so any version can stop any other."""

import os
import socket
import struct
import sys
from functools import cache
from typing import Literal

from msgspec import Struct

import roost

PROTOCOL = 1
_LOCAL_PEERPID = 2
Intent = Literal["use", "status", "stop"]
WorkerState = Literal["ready", "upgrading", "stopping"]


class Build(Struct, frozen=True):
    version: str
    stamp: int
    """When its newest file was written."""
    path: str
    python: str

    def is_newer_than(self, other: "Build") -> bool:
        def age(build: Build) -> tuple[list[int], int]:
            return [int(n) for n in build.version.split(".") if n.isdecimal()], build.stamp

        return age(self) > age(other)


class Hello(Struct, frozen=True):
    protocol: int
    build: Build
    intent: Intent = "use"


class Welcome(Struct, frozen=True):
    protocol: int
    build: Build
    state: WorkerState
    pid: int
    supervisor: int | None
    sessions: int


@cache
def this_build() -> Build:
    package = os.path.dirname(roost.__file__)
    return Build(roost.__version__, _newest_file(package), package, sys.executable)


def _newest_file(folder: str) -> int:
    with os.scandir(folder) as entries:
        return max(
            (
                _newest_file(entry.path) if entry.is_dir() else entry.stat().st_mtime_ns
                for entry in entries
                if entry.name.endswith((".py", ".md"))
                or (entry.is_dir() and entry.name != "__pycache__")
            ),
            default=0,
        )


def is_same_user(connection: socket.socket) -> bool:
    if sys.platform == "linux":
        _, uid = _pid_and_uid(connection)
    else:
        # LOCAL_PEERCRED gives a struct xucred, which starts with a version and the uid.
        _, uid = struct.unpack_from("II", connection.getsockopt(0, socket.LOCAL_PEERCRED, 76))
    return int(uid) == os.getuid()


def peer_pid(connection: socket.socket) -> int | None:
    try:
        if sys.platform == "linux":
            return _pid_and_uid(connection)[0]
        return connection.getsockopt(0, _LOCAL_PEERPID)
    except OSError:
        return None


if sys.platform == "linux":

    def _pid_and_uid(connection: socket.socket) -> tuple[int, int]:
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        return struct.unpack_from("iI", credentials)
