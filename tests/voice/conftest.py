import json
from contextlib import asynccontextmanager

import pytest
from textual import events

from roost.app.client.dictating import holding
from roost.app.voice import microphone as capture
from roost.app.voice.messages import RATE, Audio, End, Heard
from roost.app.voice.recogniser import Recogniser
from tests.kit.audio import microphone_of, speech_model


@pytest.fixture
def microphone(machine):
    with microphone_of(machine) as microphone:
        yield microphone


@pytest.fixture
def will_say(tmp_path, monkeypatch):
    """Scripts the speech model, for stories about keys and where the words go."""
    clip, script = tmp_path / "clip", {}

    async def recognise(self):
        while order := await self._orders.get():
            if isinstance(order, Audio | End) and order.recording in self._open:
                heard = Heard(order.recording, is_final=isinstance(order, End), **script)
                self._open[order.recording].news.put_nowait(heard)

    def will_say(text, seconds=0.2, quiet_seconds=0):
        clip.write_bytes(bytes(int(2 * RATE * seconds)))
        script.update(text=text, quiet_seconds=quiet_seconds)

    monkeypatch.setattr(Recogniser, "_serve", recognise)
    # The recorder gives the clip all at once, and then waits to be stopped.
    monkeypatch.setitem(capture.RECORDERS, "PortAudio", ["cat", str(clip), "-"])
    monkeypatch.setattr(capture, "_STALL_SECONDS", None)
    will_say("")
    return will_say


@pytest.fixture
def voice(home):
    def configure(others=None, **settings):
        settings = {"enabled": True, "model": str(speech_model()), **settings}
        home.write(".roost/settings.json", json.dumps({"voice": settings, **(others or {})}))

    return configure


def patience(seconds):
    """How long a key counts as down. A busy machine must not be able to end a hold."""
    patch = pytest.MonkeyPatch()
    patch.setattr(holding, "FIRST_REPEAT_SECONDS", seconds)
    patch.setattr(holding, "RELEASE_SECONDS", seconds)
    return patch


@pytest.fixture(autouse=True)
def keys_come_up_at_once():
    patch = patience(0.03)
    yield
    patch.undo()


@asynccontextmanager
async def held(me, key="space", character=" ", repeats=5):
    """The presses are stamped as a keyboard repeats them, however late they are handled."""
    times = (0.25 * bool(n) + 0.03 * n for n in range(repeats + 2))

    async def press(count):
        for _ in range(count):
            (event := events.Key(key, character)).time = start + next(times)
            me.app.post_message(event)
        await me.pilot.pause()

    await let_go(me)
    start, patch = events.Key(key, character).time, patience(600)
    try:
        await press(1)
        await press(repeats)
        yield
    finally:
        patch.undo()
    await press(1)
    await let_go(me)


async def let_go(me):
    key = me.prompt.composer.dictation.key
    await me.until(lambda: not key.is_down and key.warm_up.is_over.is_set())


async def tap(me):
    await let_go(me)
    await me.type(" ")
