"""What stands for the level meter and the progress bar. It is terse: the microphone hears it."""

from roost.app.client.dictating.dictation import Dictation

_STEPS = 4


class DictationWords:
    def __init__(self, dictation: Dictation) -> None:
        self._dictation = dictation
        self._state = ""

    def news(self) -> list[str]:
        before, self._state = self._state, self._current()
        if before == self._state:
            return []
        return ["stopped"] if before == "recording" else ([self._state] if self._state else [])

    def _current(self) -> str:
        if self._dictation.phase == "recording":
            return "recording"
        if download := self._dictation.download:
            received, size = download
            return f"downloading, {_STEPS * received // size * 100 // _STEPS}%"
        return ""
