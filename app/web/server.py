"""The web server. Each page that connects gets a desktop of its own, in a child process."""

import asyncio
import html
import os
import shlex
import signal
import sys
from pathlib import Path

from aiohttp import web
from textual_serve.server import Server

from roost.app.client.commands.remote_control import WARNING
from roost.app.client.qr_code import qr_code
from roost.app.config.errors import RoostError
from roost.app.config.hosts import RemoteControl
from roost.app.web.door import Door

_PAGE = Path(__file__).with_name("page")


def serve(address: RemoteControl, title: str, beside: str) -> None:
    """Beside a desktop, it prints only the link, and ends when its stdin does."""
    asyncio.run(_serve(address, title, beside))


async def _serve(address: RemoteControl, title: str, beside: str) -> None:
    door, loop, ending = Door(address), asyncio.get_running_loop(), asyncio.Event()
    # Pages hold their sockets open, so waiting for them to finish is no use.
    runner = web.AppRunner(_application(door, title, beside), access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, address.bind, address.port).start()
    except OSError as error:
        raise RoostError(
            f"Cannot listen on {address.bind}:{address.port}: {error.strerror}"
        ) from None
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, ending.set)
    print(link := door.link(runner.addresses[0][1]), flush=True)
    if beside:
        loop.add_reader(sys.stdin, ending.set)
        _discard_output()
    else:
        _announce(link, door)
    await ending.wait()
    await runner.cleanup()


def _discard_output() -> None:
    """Nobody reads past the link, and a full pipe would stop the server."""
    with open(os.devnull, "wb") as nowhere:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(nowhere.fileno(), stream.fileno())


def _announce(link: str, door: Door) -> None:
    if sys.stderr.isatty():
        for row in qr_code(link, is_on_dark=True).split("\n"):
            print(f"\x1b[97;40m{row}\x1b[0m", file=sys.stderr)
    print(WARNING, "Ctrl+C stops serving; sessions go on.", file=sys.stderr)
    if door.is_exposed:
        print("This is plain HTTP. Use it only on a private network.", file=sys.stderr)


def _application(door: Door, title: str, beside: str) -> web.Application:
    desktops = Server(
        "exec " + shlex.join((sys.executable, "-P", "-Xutf8", "-m", "roost.app.web.tab", beside))
    )
    # Its own page fetches a font from Google, and has no keys for a phone.
    page = (_PAGE / "index.html").read_text("utf-8").replace("{title}", html.escape(title))

    async def index(request: web.Request) -> web.Response:
        return web.Response(
            text=page, content_type="text/html", headers={"Cache-Control": "no-store"}
        )

    application = web.Application(middlewares=[door.check])
    application.on_response_prepare.append(door.add_headers)
    application.add_routes(
        (
            web.get(door.prefix, index),
            web.get(f"{door.prefix}ws", desktops.handle_websocket),
            web.static(f"{door.prefix}page", _PAGE),
            web.static(f"{door.prefix}static", desktops.statics_path),
        )
    )
    return application
