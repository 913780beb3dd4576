"""Importing the main screen while the worker starts, and while it reads a conversation."""

import asyncio
from functools import cache
from importlib import import_module

from roost.app.client.connection import Service
from roost.app.config.imports import long_lived_objects
from roost.app.protocol.requests import Target

_HANDSHAKE_SECONDS = 0.05


async def preload_behind_next_request(service: Service, host: str, target: Target) -> None:
    """Imports hold up the loop, so they begin only once that request is on its way."""
    modules = ["roost.app.desktop.main_screen"]
    if target.latest or target.resume is not None:
        modules.append("roost.widgets.render.markdown")
    loop = asyncio.get_running_loop()
    if_slow = loop.call_later(_HANDSHAKE_SECONDS, _load, *modules)
    try:
        await service.machine(host).connect()
    finally:
        if_slow.cancel()
    loop.call_soon(_load, *modules)


@cache
def _load(*modules: str) -> None:
    with long_lived_objects():
        for module in modules:
            import_module(module)
