"""Speech goes through PulseAudio, PortAudio and the real model."""

import psutil

from roost.app.client.dictating import recording
from roost.app.voice import recogniser
from tests.kit import say
from tests.voice.conftest import held, let_go, speak


def recognisers():
    children = psutil.Process().children()
    alive = (child for child in children if child.status() != psutil.STATUS_ZOMBIE)
    return [child for child in alive if "roost.app.voice.listener" in child.cmdline()]


async def test_i_hold_space_and_my_words_land_at_the_cursor(
    roost, model, microphone, voice, monkeypatch
):
    voice(enabled=False)
    monkeypatch.setattr(recogniser, "IDLE_SECONDS", 2)
    model.will(say("On it."))
    async with roost.open() as me:
        await me.ask("/voice")
        await me.see("Voice mode enabled (hold)", "language: en", "hold space to speak")
        await me.type("so    thanks")
        await me.press(*["left"] * 7)
        assert me.prompt.text == "so    thanks"

        async with held(me):
            await speak(me, microphone, "Please open the window.")
            await me.until(lambda: any("● rec" in row and "window" in row for row in me.lines))
            assert me.prompt.text == "so    thanks"
        await me.until(lambda: me.prompt.text.lower() == "so   please open the window. thanks")
        await me.press("ctrl+underscore")
        await me.until(lambda: me.prompt.text == "so    thanks")

        await me.press("end")
        async with held(me):
            await speak(me, microphone, "Good morning.")
        await me.press("enter")
        await me.see("On it.")
        assert "so    thanks good morning" in model.last.text.lower()
        assert me.prompt.text == ""
        await me.until(lambda: not recognisers())


async def test_a_tap_sends_a_sentence_but_not_a_word_or_a_command(
    roost, model, microphone, voice, monkeypatch
):
    voice(mode="tap")
    model.will(say("On it."))
    async with roost.open() as me:
        await me.see("tap space to speak")
        await me.press("space")
        await speak(me, microphone, "Please open the window.")
        await let_go(me)
        await me.press("space")
        await me.see("On it.")
        await let_go(me)

        await me.press("space")
        await me.type("!")
        await speak(me, microphone, "Remove all of the files.")
        await me.press("enter")
        await me.see("read a dictated command")
        assert me.prompt.text.lower().startswith("!remove all")
        me.prompt.replace_all("")

        await me.press("space")
        await me.see("● rec")
        await me.press("escape")
        await me.stop_seeing("● rec")
        await let_go(me)

        monkeypatch.setattr(recording, "QUIET_SECONDS", 3)
        await me.press("space")
        await speak(me, microphone, "Good morning.")
        await me.until(lambda: "morning" in me.prompt.text)
        await me.type(" all")
        await me.until(lambda: me.prompt.text.endswith(" all"))


async def test_i_dictate_a_task_and_a_reply_in_the_list(roost, model, microphone, voice):
    voice(autoSubmit=True)
    model.will(say("First done."), say("Second done."), say("Reply done."))
    async with roost.open(size=(160, 40)) as me:
        await me.ask("first")
        await me.see("First done.")
        await me.idle()
        await me.press("left")
        await me.see("Describe a new task · hold space to speak")
        composer = me.prompt.composer
        async with held(me):
            await speak(me, microphone, "Please open the window.")
            assert composer.use.purpose == "dispatch"
        await me.see("Second done.")
        assert "open the window" in model.last.text and len(model.last.body["messages"]) == 1

        await me.press("space")
        await me.see("Reply to")
        await me.until(composer.dictation.key.warm_up.is_over.is_set)
        async with held(me):
            await speak(me, microphone, "Thank you very much.")
            assert composer.use.purpose == "reply"
        await me.see("Reply done.")
        assert "very much" in model.last.text and len(model.last.body["messages"]) == 3


async def test_silence_and_an_unplugged_microphone_leave_my_draft_alone(roost, microphone, voice):
    voice()
    async with roost.open(size=(200, 40)) as me:
        await me.ready()
        await me.type("draft")
        async with held(me, "ideographic_space", "\u3000"):
            await me.see("● rec")
        await me.see("No audio detected from microphone")

        async with held(me):
            await speak(me, microphone, "Please open the window.")
            microphone.unplug()
            await me.see("The microphone stopped", "ctrl+y pastes what was heard")
        await let_go(me)
        for message in "could not open an audio capture device", "failing repeatedly":
            async with held(me):
                await me.see(message)
            await let_go(me)
        assert me.screen.count("requires a microphone") == 2
        assert me.prompt.text == "draft"
        await me.press("ctrl+y")
        await me.until(lambda: "window" in me.prompt.text)
