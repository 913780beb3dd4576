from tests.kit import say
from tests.kit.audio import spoken
from tests.kit.listener import listening


def test_i_dictate_with_a_screen_reader(roost, model, microphone, voice):
    voice(mode="tap")
    model.will(say("On it."))
    with listening(roost) as me:
        me.at("you:")
        me.type(" ")
        me.hear("recording")
        microphone.play(spoken("Please open the window."))
        me.type(" ")
        me.hear("stopped", "the window", "On it.")
    assert "open the window" in model.last.text
