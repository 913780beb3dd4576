"""Writing "parse retry header" as `parse_retry_header`, where the project does."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[^\W_]+")
_JOINT = re.compile(r"[ _.-]")
_SAID_SIGNS = {"dot": ".", "underscore": ""}
_MOST_PARTS = 7
# Two words are as likely to be plain English, as in "it is valid", unless one of these is near.
_KINDS = {"function", "method", "class", "variable", "field", "constant", "module", "flag", "type"}
_SMALL_WORDS = set("a an and as at by for in is it not of on or that the this to up with".split())  # noqa: SIM905


class Respeller:
    def __init__(self, names: Iterable[str]) -> None:
        """Of names that sound alike, the first counts."""
        self._exact = dict.fromkeys(names)
        self._by_sound = {_sound(name): name for name in reversed(self._exact)}

    def respell(self, text: str) -> str:
        words, done = [*_WORD.finditer(text)], 0
        pieces: list[str] = []
        for index, word in enumerate(words):
            if word.start() >= done and (found := self._name_at(text, words, index)):
                pieces += text[done : word.start()], found[0]
                done = found[1]
        return "".join(pieces) + text[done:]

    def _name_at(self, text: str, words: list[re.Match[str]], at: int) -> tuple[str, int] | None:
        """The longest name that starts at this word, and where it ends."""
        for stop in range(min(at + _MOST_PARTS, len(words)), at, -1):
            end = words[stop - 1].end()
            said = text[words[at].start() : end]
            if said in self._exact and stop > at + 1:
                return said, end
            if name := self._by_sound.get(_sound(said)):
                beside = {word[0].lower() for word in words[at - 1 : at] + words[stop : stop + 1]}
                if said not in self._exact and _is_meant(said, name, beside):
                    return name, end
        return None


def _sound(text: str) -> str:
    parts = _JOINT.split(text.lower().replace(".", " dot "))
    return "".join(_SAID_SIGNS.get(part, part) for part in parts)


def _is_meant(said: str, name: str, beside: set[str]) -> bool:
    parts = _JOINT.split(said.lower())
    if ". " in said or (name.isalpha() and name[1:] == name[1:].lower()):
        return False
    if "." in name or "_" in said or "underscore" in parts or beside & _KINDS:
        return True
    if len(parts) == 1:
        return bool(re.search("[a-z][A-Z]", said))
    return len(parts) > 2 and not {parts[0], parts[-1]} & _SMALL_WORDS
