import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from textual import events

from roost.app.client.dictating import holding
from tests.kit.audio import microphone_of, speech_model, spoken


@pytest.fixture(autouse=True)
def patient_with_a_busy_machine(monkeypatch):
    """The test shares its loop with the screen, so its key repeats come late when that is slow."""
    monkeypatch.setattr(holding, "RELEASE_SECONDS", 0.7)


@pytest.fixture
def microphone(machine):
    with microphone_of(machine) as microphone:
        yield microphone


@pytest.fixture
def voice(home):
    def configure(others=None, **settings):
        settings = {"enabled": True, "model": str(speech_model()), **settings}
        home.write(".roost/settings.json", json.dumps({"voice": settings, **(others or {})}))

    return configure


@asynccontextmanager
async def held(me, key="space", character=" "):
    async def repeat():
        me.app.post_message(events.Key(key, character))
        await asyncio.sleep(0.25)
        while True:
            me.app.post_message(events.Key(key, character))
            await asyncio.sleep(0.03)

    repeating = asyncio.create_task(repeat())
    try:
        yield
    finally:
        repeating.cancel()


async def speak(me, microphone, text):
    await me.see("● rec")
    await asyncio.to_thread(microphone.play, spoken(text))


async def let_go(me):
    await me.until(lambda: not me.prompt.composer.dictation.key.is_down)
