"""Serving the desktop to a browser for as long as this one is open."""

import asyncio
import subprocess
import sys
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec

from roost.app.client.commands.registry import command
from roost.app.client.front_end import FrontEnd
from roost.app.client.qr_code import qr_code
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.hosts import Beside
from roost.app.config.launch import passed_on
from roost.app.protocol.dialogs import Choice, Code, Dialog, Prose

WARNING = "Whoever has this link can run commands as you. It ends when Roost does."


class _Server(NamedTuple):
    process: "subprocess.Popen[str]"
    """It ends when its stdin closes, and so with this process, however that ends."""
    link: str


_servers: WeakKeyDictionary[FrontEnd, _Server] = WeakKeyDictionary()


@command("/remote-control", "/rc")
async def show_remote_control(session: SessionClient, name: str = "") -> None:
    """Reach this session from a browser or a phone"""
    front_end = session.front_end
    if session.launch.in_browser:
        raise RoostError("This is Remote Control already.")
    if not (server := _servers.get(front_end)) or server.process.poll() is not None:
        server = _servers[front_end] = await asyncio.to_thread(_start, session, name)
    preferences = front_end.preferences
    picture = Code(qr_code(server.link, is_on_dark=preferences.palette.is_dark))
    dialog = Dialog(
        "Remote Control is on",
        (Prose(server.link), *([picture] if not preferences.has_screen_reader else [])),
        (Choice("", "Go on"), Choice("copy", "Copy the link"), Choice("off", "Turn it off")),
        "",
        reason=WARNING,
    )
    match (await front_end.ask(dialog)).choice:
        case "copy":
            session.note("info", await front_end.copy(server.link))
        case "off":
            await asyncio.to_thread(_servers.pop(front_end).process.communicate)
            session.note("info", "Remote Control is off, and its link no longer works.")


def _start(session: SessionClient, name: str) -> _Server:
    launch = session.front_end.preferences.launch
    beside = msgspec.json.encode(Beside(session.id, passed_on(launch).flags)).decode()
    arguments = ("remote-control", f"--name={name}", f"--beside={beside}")
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "roost.app.cli", *arguments],
        cwd=launch.directory,
        env=launch.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    assert process.stdout
    if not (said := process.stdout.readline()).startswith("http"):
        raise RoostError((said + process.communicate()[0]).removeprefix("roost: ").strip())
    return _Server(process, said.strip())
