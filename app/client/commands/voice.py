import asyncio

from roost.app.client.commands.registry import command
from roost.app.client.dictating.setup import is_enabled, is_forbidden, recogniser_for, talk_key
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.units import rough_size_label
from roost.app.protocol.dialogs import Choice, Dialog, Prose
from roost.app.voice.languages import language_code
from roost.app.voice.microphone import open_microphone
from roost.app.voice.models import Model, require_extra

_USES = {
    "hold": "Hold {key} to speak; if your keys do not repeat, use /voice tap.",
    "tap": "Tap {key} on an empty prompt to speak, and again to send.",
}


@command("/voice")
async def voice(session: SessionClient, mode: str = "") -> None:
    """Dictate prompts, recognised on this device: hold, tap or off"""
    preferences, mode = session.front_end.preferences, mode.strip().lower()
    if mode not in ("", "off", *_USES):
        raise RoostError("Choose from hold, tap, off.")
    if mode == "off" or (not mode and is_enabled(preferences.settings)):
        session.composer.dictation.stop()
        session.note("info", "Voice mode disabled." + preferences.save("voice.enabled", False))
    elif await _prepare(session):
        overruled = preferences.save("voice.mode", mode) if mode else ""
        overruled += preferences.save("voice.enabled", True)
        _report(session, overruled)
    session.composer.dictation.show()


async def _prepare(session: SessionClient) -> bool:
    """False if the user would rather not download the model."""
    settings, launch = session.front_end.preferences.settings, session.launch
    if is_forbidden(settings):
        raise RoostError(
            "Voice mode is disabled by your organization's policy. Ask your administrator."
        )
    require_extra()
    model = Model(settings.values.voice.model, launch)
    async with open_microphone(launch.env):
        pass
    if not (model.is_here or await _download(session, model)):
        return False
    recogniser_for(session.front_end, model, launch).start()
    return True


async def _download(session: SessionClient, model: Model) -> bool:
    dictation = session.composer.dictation
    if dictation.download:
        raise RoostError("The speech model is already being downloaded.")
    size = await model.download_size()
    about = Prose(
        f"{model.name} is {rough_size_label(size)}. It comes from Hugging Face once, and is "
        f"kept in {session.launch.paths.shorten(model.folder.parent)}. Speech is recognised on "
        "this device, and no audio leaves it."
    )
    choices = Choice("yes", "Download it", "confirm:yes"), Choice("no", "Not now", "confirm:no")
    question = Dialog("Download the speech model?", (about,), choices, "no")
    if (await session.front_end.ask(question)).choice != "yes":
        return False

    def show(received: int) -> None:
        dictation.download = received, size
        dictation.show()

    show(0)
    dictation.downloading = asyncio.create_task(model.download(show))
    try:
        await asyncio.wait([dictation.downloading])
    finally:
        dictation.downloading.cancel()
        dictation.download = None
        dictation.show()
    if dictation.downloading.cancelled():
        session.note("info", "The download was cancelled.")
        return False
    dictation.downloading.result()
    return True


def _report(session: SessionClient, overruled: str) -> None:
    values = session.front_end.preferences.settings.values
    mode, language = values.voice.mode, language_code(values.language)
    unbound = "No key is bound to voice:pushToTalk; /keybindings sets one."
    use = _USES[mode].format(key=talk_key()) if talk_key() else unbound
    spoken = f"Dictation language: {language or 'en'}."
    session.note("info", f"Voice mode enabled ({mode}). {use} {spoken}{overruled}")
    if not language:
        session.note("warning", f'Dictation has no language "{values.language}", so it is English.')
