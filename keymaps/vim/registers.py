from typing import NamedTuple


class Clip(NamedTuple):
    text: str
    is_lines: bool = False
    """Then the text has no final line break."""


class Registers:
    """The unnamed one, `a` to `z`, `A` to `Z` to append, `0` for the last yank, `_` to discard."""

    def __init__(self) -> None:
        self._clips: dict[str, Clip] = {}

    def read(self, name: str) -> Clip | None:
        return self._clips.get(name.lower().strip('"'))

    def write(self, name: str, clip: Clip, *, is_yank: bool) -> None:
        if name == "_":
            return
        if name.isupper() and (old := self.read(name)):
            is_lines = old.is_lines or clip.is_lines
            clip = Clip(old.text + ("\n" if is_lines else "") + clip.text, is_lines)
        name = name.lower().strip('"') or ("0" if is_yank else "")
        self._clips[""] = self._clips[name] = clip
