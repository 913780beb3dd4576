"""In the first story, speech goes through PulseAudio, PortAudio and the real model."""

import asyncio
from unittest.mock import patch

import psutil

from roost.app.voice import recogniser
from tests.kit import reply, say, use
from tests.kit.audio import spoken
from tests.voice.conftest import held, tap


def recognisers():
    alive = (c for c in psutil.Process().children() if c.status() != psutil.STATUS_ZOMBIE)
    return [child for child in alive if "roost.app.voice.listener" in child.cmdline()]


async def hears(me, word):
    await me.until(lambda: any("● rec" in row and word in row for row in me.lines))


async def test_i_hold_space_and_speak_until_the_microphone_is_unplugged(
    roost, microphone, voice, monkeypatch
):
    voice(enabled=False)
    async with roost.open(size=(160, 24)) as me:
        await me.ask("/voice")
        await me.see("Voice mode enabled (hold)", "language: en", "hold space to speak")
        await me.type("so thanks")
        async with held(me, "ideographic_space", "\u3000"):
            await me.see("● rec")
        await me.see("No audio detected from microphone")

        async with held(me):
            await me.see("● rec")
            await asyncio.to_thread(microphone.play, spoken("Good morning."))
            await hears(me, "morning")
            monkeypatch.setattr(recogniser, "IDLE_SECONDS", 0.1)
            microphone.unplug()
            await me.see("The microphone stopped", "ctrl+y pastes what was heard")
        await me.until(lambda: not recognisers())
        for message in "could not open an audio capture device", "failing repeatedly":
            async with held(me):
                await me.see(message)
        assert me.screen.count("requires a microphone") == 2
        assert me.prompt.text == "so thanks"
        await me.press("ctrl+y")
        await me.until(lambda: "morning" in me.prompt.text)


async def test_my_words_land_at_the_cursor_in_a_new_task_and_in_a_reply(
    roost, model, will_say, voice
):
    voice(autoSubmit=True)
    model.will(say("First done."), say("Second done."), say("Reply done."))
    async with roost.open(size=(100, 24)) as me:
        await me.ready()
        await me.type("so    thanks")
        await me.press(*["left"] * 7)
        will_say("Good morning.")
        async with held(me):
            await hears(me, "morning")
            await me.press("enter")
        await me.see("First done.")
        assert "so   good morning. thanks" in model.last.text.lower() and not me.prompt.text
        await me.idle()

        await me.press("left")
        await me.see("Describe a new task · hold")
        will_say("Please open the window.")
        async with held(me):
            await hears(me, "window")
        await me.until(lambda: "open the window" in model.last.text)
        assert len(model.last.body["messages"]) == 1
        await me.see("Second done.")

        await tap(me)
        await me.see("Reply to")
        will_say("Thank you very much.")
        async with held(me):
            await hears(me, "much")
        await me.see("Reply done.")
        assert "very much" in model.last.text and len(model.last.body["messages"]) == 3


async def test_a_tap_sends_a_sentence_but_nothing_that_i_might_not_mean(
    roost, model, repo, will_say, voice
):
    voice(mode="tap")
    async with roost.open(size=(100, 24)) as me:
        await me.see("tap space to speak")
        will_say("No.")
        await tap(me)
        await me.see("● rec")
        await me.press("escape")
        await me.stop_seeing("● rec")

        will_say("Remove all of the files.")
        await tap(me)
        await hears(me, "files")
        await me.type("!\n")
        await me.see("read a dictated command")
        assert me.prompt.text.lower().startswith("!remove all")
        me.prompt.replace_all("")

        will_say("Good morning.", quiet_seconds=15)
        await tap(me)
        await me.until(lambda: me.prompt.text == "Good morning.")
        await me.press("ctrl+underscore")
        await me.until(lambda: not me.prompt.text)

        model.will(asking := reply(use("Bash", command="touch made"), hold_at="Bash"))
        will_say("Please open the window.", seconds=121)
        await tap(me)
        await me.until(asking.is_held.is_set)
        assert "open the window" in model.last.text

        will_say("Thank you very much.")
        await tap(me)
        await hears(me, "much")
        asking.release()
        await me.see("Run this command?")
        prompt, guard = me.prompt, me.app.main.pane.slot._guard
        # Between two of its waits lies a whole pause without a key.
        with patch.object(guard, "_check_in", wraps=guard._check_in) as waits:
            await me.until(lambda: waits.call_count >= 2 or me.app.focused is not prompt)
        assert "● rec" in me.screen and me.app.focused is prompt
        prompt.composer.emptied_at = 0  # Or ← would ask for a second press.
        await me.press("left")
        await me.until(lambda: "very much" in prompt.text)
        assert not prompt.composer.queue and not (repo / "made").exists()
