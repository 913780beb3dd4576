"""The row above the prompt while it listens: the level meter, and the words so far."""

from typing import TYPE_CHECKING

from rich.cells import cell_len

from roost.app.client.dictating.dictation import Dictation
from roost.app.client.dictating.setup import talk_key
from roost.app.protocol.text import printable
from roost.keymaps.actions import key_for
from roost.widgets.render.parts import Span

if TYPE_CHECKING:
    from roost.app.client.dictating.recording import Recording

_BARS = "▁▂▃▄▅▆▇█"
_PROGRESS_CELLS = 20
_WIDTH_FOR_KEYS = 80


def dictation_line(dictation: Dictation, width: int) -> tuple[Span, ...]:
    """Empty while there is nothing to show."""
    if dictation.phase == "holding":
        return (("  keep holding…", "muted"),)
    if dictation.recording:
        return _recording(dictation, dictation.recording, width)
    return _download(*dictation.download) if dictation.download else ()


def _recording(dictation: Dictation, recording: "Recording", width: int) -> tuple[Span, ...]:
    if dictation.phase == "opening":
        return (("○ opening the microphone…", "muted"),)
    state: tuple[Span, ...] = (("○ transcribing…", "accent"),)
    keys: tuple[Span, ...] = ((key_for("chat:cancel"), "text"), (" discard", "muted"))
    if dictation.is_listening:
        meter = "".join(_BARS[round(level * (len(_BARS) - 1))] for level in recording.levels)
        state = ("● rec ", "error bold"), (meter, "accent")
        if not recording.is_held:
            keys = ((talk_key(), "text"), (" stop  ", "muted"), *keys)
    keys *= width >= _WIDTH_FOR_KEYS
    room = width - sum(cell_len(text) for text, _ in (*state, *keys)) - 4
    words = _tail(printable(recording.words), room)
    return *state, (f"  {words}{' ' * (room - cell_len(words))}  ", "muted"), *keys


def _tail(text: str, room: int) -> str:
    if cell_len(text[-room - 1 :]) <= room:
        return text
    text = text[-room:]
    while text and cell_len(text) >= room:
        text = text[1:]
    return "…" + text


def _download(received: int, size: int) -> tuple[Span, ...]:
    if received >= size:
        return (("  Preparing the speech model…", "muted"),)
    done = _PROGRESS_CELLS * received // size
    return (
        ("  Speech model ", "text"),
        ("━" * done, "accent"),
        ("─" * (_PROGRESS_CELLS - done), "muted"),
        (f" {received / 1e6:,.0f} of {size / 1e6:,.0f} MB  ", "text"),
        (key_for("chat:cancel"), "text"),
        (" cancel", "muted"),
    )
