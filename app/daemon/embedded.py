"""The engine inside a print-mode process, behind the same protocol as the worker's."""

import asyncio
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import roost.app.daemon.handlers  # noqa: F401  (importing registers them)
from roost.app.config.paths import Paths
from roost.app.daemon.host import Host
from roost.app.daemon.peer import Peer
from roost.app.model.client import load_sdk
from roost.app.protocol.handshake import PROTOCOL, Welcome, this_build
from roost.app.protocol.link import Link
from roost.app.protocol.wire import LONGEST_LINE, line

_READ_BY_THE_SDK = ("ANTHROPIC_", "AWS_BEARER_TOKEN_BEDROCK", "AWS_PROFILE")


@contextmanager
def embedded_engine() -> Iterator[Link]:
    """On leaving, waits until the engine has ended its turn and its commands."""
    # As in the worker, the SDK must not find what the session's settings have overridden.
    for name in [name for name in os.environ if name.startswith(_READ_BY_THE_SDK)]:
        del os.environ[name]
    load_sdk()
    ours, theirs = socket.socketpair()
    thread = threading.Thread(
        target=lambda: asyncio.run(_serve(theirs)), name="engine", daemon=True
    )
    thread.start()
    try:
        yield Link(ours)
    finally:
        ours.close()
        thread.join()


async def serve_unsupervised(
    host: Host, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    await reader.readline()
    writer.write(
        line(Welcome(PROTOCOL, this_build(), "ready", os.getpid(), None, len(host.drivers)))
    )
    await Peer(host, writer).serve(reader)


async def _serve(connection: socket.socket) -> None:
    host = Host(Paths(os.environ))
    await serve_unsupervised(
        host, *await asyncio.open_unix_connection(sock=connection, limit=LONGEST_LINE)
    )
    await host.stop()
