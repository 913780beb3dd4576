"""Opening the default microphone with the first recorder that works, or saying why none does."""

import asyncio
import math
import re
import shutil
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

from roost.app.config.errors import RoostError
from roost.app.voice.children import Child, child, module
from roost.app.voice.messages import NO_LIBRARY, RATE

BLOCK_SECONDS = 0.08
_BLOCK_BYTES = int(RATE * BLOCK_SECONDS) * 2
_OPENING_SECONDS = 10
_STALL_SECONDS = 3
_SILENT_DECIBELS = -54
RECORDERS = {
    "PortAudio": module("portaudio"),
    "arecord": f"arecord -q -t raw -f S16_LE -c 1 -r {RATE} -F 40000".split(),
    "SoX": f"rec -q --buffer 1280 -t raw -e signed -b 16 -L -c 1 -r {RATE} -".split(),
}
_INSTALLERS = {
    "brew": "brew install sox",
    "apt-get": "sudo apt-get install libportaudio2 sox",
    "dnf": "sudo dnf install portaudio sox",
    "pacman": "sudo pacman -S portaudio sox",
}
_REFUSAL = re.compile("permission denied|access denied|not permitted", re.IGNORECASE)
_PRIVACY_PAGE = (
    "Allow your terminal in System Settings, Privacy & Security, Microphone."
    if sys.platform == "darwin"
    else "Allow it in your system's privacy settings, or join the audio group."
)


class CaptureFailed(RoostError):
    pass


class Microphone:
    def __init__(self, recorder: Child, first_block: bytes) -> None:
        self._recorder, self._first_block = recorder, first_block

    async def blocks(self) -> AsyncIterator[bytes]:
        """Ends when the recorder does, or when its device stops delivering."""
        block = self._first_block
        while block:
            yield block
            block = await _read(self._recorder, _STALL_SECONDS)

    def close(self) -> None:
        self._recorder.kill()


@asynccontextmanager
async def open_microphone(env: Mapping[str, str]) -> AsyncIterator[Microphone]:
    complaints: dict[str, str] = {}
    for name, command in RECORDERS.items():
        if not shutil.which(command[0], path=env.get("PATH")):
            continue
        async with child(command, env) as recorder:
            if block := await _read(recorder, _OPENING_SECONDS):
                yield Microphone(recorder, block)
                return
            if not (recorder.output.at_eof() and await recorder.status() == NO_LIBRARY):
                complaints[name] = recorder.complaints
    raise CaptureFailed(_explain(complaints, env))


def level(block: bytes) -> float:
    """Loudness as the ear has it: 0 is silence, and 1 is as loud as can be recorded."""
    peak = max(map(abs, memoryview(block).cast("h"))) / 2**15
    return max(0, 1 - 20 * math.log10(peak) / _SILENT_DECIBELS) if peak else 0


async def _read(recorder: Child, seconds: float) -> bytes:
    with suppress(TimeoutError, asyncio.IncompleteReadError):
        return await asyncio.wait_for(recorder.output.readexactly(_BLOCK_BYTES), seconds)
    return b""


def _explain(complaints: dict[str, str], env: Mapping[str, str]) -> str:
    if any(map(_REFUSAL.search, complaints.values())):
        return f"Microphone access is denied. {_PRIVACY_PAGE}"
    if env.get("WSL_DISTRO_NAME"):
        return (
            "Voice mode could not find a working audio recorder in WSL. It needs WSLg, and: "
            "sudo apt-get install sox libsox-fmt-pulse"
        )
    if complaints:
        return (
            f"Voice mode requires a microphone, but {[*complaints][-1]} could not open an audio "
            "capture device. Plug one in; a container, a headless machine or an SSH host has none."
        )
    found = (line for name, line in _INSTALLERS.items() if shutil.which(name, path=env.get("PATH")))
    advice = f"Run: {line}" if (line := next(found, "")) else "Install PortAudio or SoX."
    return f"No audio recording tool found. {advice}"
