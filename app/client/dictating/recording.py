"""One recording, from the opening of the microphone to its words."""

from collections import deque
from collections.abc import Callable, Mapping

from roost.app.config.errors import RoostError
from roost.app.config.waiting import alongside
from roost.app.voice.microphone import (
    BLOCK_SECONDS,
    CaptureFailed,
    Microphone,
    level,
    open_microphone,
)
from roost.app.voice.recogniser import Transcription

LONGEST_TAP_SECONDS = 120.0
QUIET_SECONDS = 15.0
_LEVELS_KEPT = 10


class Recording:
    def __init__(self, place: object, on_change: Callable[[], None], *, is_held: bool) -> None:
        self.place = place
        self.is_held = is_held
        """Otherwise nothing shows that the user is still there, so it has limits."""
        self.words = ""
        self.levels = deque([0.0] * _LEVELS_KEPT, _LEVELS_KEPT)
        self.seconds = 0.0
        self.is_stopped = False
        self._on_change = on_change
        self._loudest = 0.0
        self._microphone: Microphone | None = None
        self._failure: CaptureFailed | None = None

    def stop(self) -> None:
        self.is_stopped = True
        if self._microphone:
            self._microphone.close()
        self._on_change()

    async def run(self, transcription: Transcription, env: Mapping[str, str]) -> str:
        with alongside(self._capture(transcription, env)):
            async for heard in transcription:
                if heard.text != self.words:
                    self.words = heard.text
                    self._on_change()
                if heard.quiet_seconds >= QUIET_SECONDS and not self.is_held:
                    self.stop()
        if self._failure:
            raise self._failure
        if self.words:
            return self.words
        if not self.seconds or self._loudest:
            raise RoostError(
                "No speech detected. Wait for the meter, come closer to the microphone, and check "
                "for noise and the language setting."
            )
        raise RoostError(
            "No audio detected from microphone. Check the default input, its level, and that your "
            "terminal may use it."
        )

    async def _capture(self, transcription: Transcription, env: Mapping[str, str]) -> None:
        try:
            async with open_microphone(env) as self._microphone:
                if self.is_stopped:
                    self._microphone.close()
                async for block in self._microphone.blocks():
                    transcription.add(block)
                    self._measure(block)
            if not self.is_stopped:
                raise CaptureFailed(
                    "The microphone stopped during the recording. Plug it in again, or choose "
                    "another default input."
                )
        except (CaptureFailed, OSError) as error:
            self._failure = CaptureFailed(str(error))
            if not self.seconds:
                transcription.fail(self._failure)
            self.stop()
        transcription.end()

    def _measure(self, block: bytes) -> None:
        self.levels.append(level(block))
        self._loudest = max(self._loudest, self.levels[-1])
        self.seconds += BLOCK_SECONDS
        if self.seconds >= LONGEST_TAP_SECONDS and not self.is_held:
            self.stop()
        self._on_change()
