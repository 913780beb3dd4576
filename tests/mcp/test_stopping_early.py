import asyncio
from types import SimpleNamespace

from roost.app.extensions.mcp import server


async def test_a_server_stops_even_at_the_moment_that_its_head_start_ends(monkeypatch):
    monkeypatch.setattr(server, "_HEAD_START_SECONDS", 0)
    monkeypatch.setattr(server, "load_sdk", asyncio.Event().wait)
    for turns_of_the_loop in range(5):
        starting = server.Server(SimpleNamespace(name="box", hold=None), None)
        starting.start()
        for _ in range(turns_of_the_loop):
            await asyncio.sleep(0)
        async with asyncio.timeout(5):
            await starting.stop()
        assert starting.status == "disabled"
