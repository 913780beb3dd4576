"""Importing the main screen while the worker starts, and while it reads a conversation."""

import asyncio
from functools import cache
from importlib import import_module

from roost.app.client.connection import Service
from roost.app.config.imports import long_lived_objects
from roost.app.config.launch import Launch
from roost.app.config.runtime import Runtime
from roost.app.protocol.events import event_decoder
from roost.app.protocol.requests import Target


async def preload_behind_next_request(service: Service, launch: Launch, target: Target) -> None:
    """Imports hold up the loop, so they begin only once that request is on its way."""
    modules = ["roost.app.desktop.main_screen"]
    if target.latest or target.resume is not None:
        modules.append("roost.widgets.render.markdown")
    # A worker that is still starting, or is far away, is itself the longer wait.
    if not launch.host and Runtime(launch.paths).socket.exists():
        await service.machine().connect()
    asyncio.get_running_loop().call_soon(_load, *modules)


@cache
def _load(*modules: str) -> None:
    with long_lived_objects():
        for module in modules:
            import_module(module)
        event_decoder()
