"""What the settings say about dictation, and the recogniser that a screen's prompts share."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from roost.app.client.front_end import FrontEnd
from roost.app.config.launch import Launch
from roost.app.config.settings import Settings
from roost.keymaps.actions import key_for

if TYPE_CHECKING:
    from roost.app.voice.models import Model
    from roost.app.voice.recogniser import Recogniser

_SWITCHES = ("voice.enabled", "voiceEnabled")
_recognisers: WeakKeyDictionary[FrontEnd, "Recogniser"] = WeakKeyDictionary()


def talk_key() -> str:
    """There is only one, so the user's own replaces the default."""
    return key_for("voice:pushToTalk")


def is_forbidden(settings: Settings) -> bool:
    return any(e.key in _SWITCHES and e.is_managed and not e.value for e in settings.entries)


def is_enabled(settings: Settings) -> bool:
    values = settings.values
    wanted = values.voice_enabled if values.voice.enabled is None else values.voice.enabled
    return wanted and not is_forbidden(settings)


def recogniser_for(front_end: FrontEnd, model: "Model", launch: Launch) -> "Recogniser":
    from roost.app.voice.recogniser import Recogniser

    if front_end not in _recognisers or _recognisers[front_end].model != model.folder:
        _recognisers[front_end] = Recogniser(model.folder, launch.env)
    return _recognisers[front_end]
