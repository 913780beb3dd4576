from tests.kit import say
from tests.kit.audio import spoken
from tests.kit.listener import ESCAPE, listening


def test_i_dictate_with_a_screen_reader_which_is_quiet_meanwhile(roost, model, microphone, voice):
    voice(mode="tap")
    model.will(first := say("Ready.", hold_at="Ready"), say("On it."))
    with listening(roost, "go") as me:
        me.hear("working")
        me.type(" ")
        me.hear("recording")
        first.release()
        microphone.play(spoken("Open the window."))
        assert "Ready." not in me.text
        me.type(" ")
        me.hear("stopped", "window", "On it.")
    assert "Ready." in me.text and "the window" in model.last.text


def test_a_space_that_i_type_right_after_a_tap_is_a_space(roost, microphone, voice):
    voice(mode="tap")
    with listening(roost) as me:
        me.at("you:")
        me.type(f" {ESCAPE}a b")
        me.at("you: a b")
