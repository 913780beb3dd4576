from roost.app.client.dictating.recording import Recording
from tests.test_snapshots import LOOKS, picture  # noqa: F401

pytestmark = LOOKS


def test_recording(picture, monkeypatch):  # noqa: F811
    """A recording held still, since a live meter never looks the same twice."""
    recording = Recording(None, lambda: None, is_held=False)
    recording.seconds, recording.words = 3, "use the new token validation helper, and then run"
    recording.levels.extend([0.1, 0.4, 0.8, 1, 0.7, 0.3, 0.6, 0.9, 0.5, 0.2])

    async def story(me):
        await me.ready()
        await me.type("refactor the auth middleware to")
        await me.see("middleware to")
        dictation = me.prompt.composer.dictation
        monkeypatch.setattr(type(dictation), "recording", recording)
        dictation.show()
        await me.see("● rec")

    assert picture(story)
