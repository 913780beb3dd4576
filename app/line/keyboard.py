"""The terminal's input, as the keys that the action tables name."""

import asyncio
import codecs
import os
import re
import sys
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from roost.app.client.terminal_text import Pasted, TextSplitter
from roost.keymaps.spelling import spell

_ESCAPE_SECONDS = 0.03
_MARK_PASTES, _STOP_MARKING = b"\x1b[?2004h", b"\x1b[?2004l"
_KEY = re.compile(r"\x1b(?:\[([0-?]*)[ -/]*|O)([@-~])|(\x1b(?!\x1b))?(.)", re.DOTALL)
_CHARACTERS = {"\r": "enter", "\t": "tab", "\x1b": "esc", "\x7f": "backspace", " ": "space"}
_LETTERS = {"A": "up", "B": "down", "C": "right", "D": "left", "H": "home", "F": "end"}
_LETTERS |= {"P": "f1", "Q": "f2", "R": "f3", "S": "f4", "Z": "shift+tab"}
_NUMBERS = {1: "home", 2: "insert", 3: "delete", 4: "end", 5: "pgup", 6: "pgdn", 7: "home"}
_FUNCTION_KEYS = (11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24)
_NUMBERS |= {8: "end"} | {code: f"f{n}" for n, code in enumerate(_FUNCTION_KEYS, 1)}
_MODIFIERS = ("shift", "alt", "ctrl", "cmd")


class Key(NamedTuple):
    name: str
    character: str = ""
    """What it would send to a program, if it is no escape sequence."""

    @property
    def is_text(self) -> bool:
        return len(self.character) == 1 and (self.name == "space" or self.name == self.character)


def keys_in(text: str) -> Iterator[Key]:
    for parameters, final, alt, character in _KEY.findall(text):
        if character and not alt:
            yield Key(_name_of(character), character)
            continue
        with suppress(ValueError, KeyError):
            yield Key(spell(f"alt+{_name_of(character)}" if alt else _sequence(parameters, final)))


def _name_of(character: str) -> str:
    if character in _CHARACTERS or character >= " ":
        return _CHARACTERS.get(character, character)
    return spell(f"ctrl+{chr(ord(character) + 64)}")


def _sequence(parameters: str, final: str) -> str:
    code, held, modified, *_ = (int(n.partition(":")[0] or 1) for n in f"{parameters};;".split(";"))
    if final == "u" or (final, code) == ("~", 27):
        base = _name_of(chr(min(code if final == "u" else modified, sys.maxunicode)))
    else:
        base = _NUMBERS[code] if final == "~" else _LETTERS[final]
    bits = held - 1
    return "+".join([*(name for n, name in enumerate(_MODIFIERS) if bits & (1 << n)), base])


class Keyboard:
    def __init__(self, on_key: Callable[[Key | Pasted], None], on_end: Callable[[], None]) -> None:
        self._on_key, self._on_end = on_key, on_end
        self._input = sys.stdin.fileno()
        self._modes = termios.tcgetattr(self._input)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._splitter = TextSplitter()
        self._held = ""
        self._timer: asyncio.TimerHandle | None = None

    def take(self) -> None:
        modes = termios.tcgetattr(self._input)
        modes[tty.IFLAG] &= ~(termios.ICRNL | termios.IXON)
        modes[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.ISIG | termios.IEXTEN)
        modes[tty.CC][termios.VMIN], modes[tty.CC][termios.VTIME] = 1, 0
        termios.tcsetattr(self._input, termios.TCSANOW, modes)
        os.write(sys.stderr.fileno(), _MARK_PASTES)
        asyncio.get_running_loop().add_reader(self._input, self._read)

    def give_back(self) -> None:
        asyncio.get_running_loop().remove_reader(self._input)
        # The terminal may be gone.
        with suppress(OSError, termios.error):
            os.write(sys.stderr.fileno(), _STOP_MARKING)
            termios.tcsetattr(self._input, termios.TCSANOW, self._modes)

    def _read(self) -> None:
        data = b""
        with suppress(OSError):
            data = os.read(self._input, 1 << 16)
        if not data:
            self.give_back()
            self._on_end()
            return
        if self._timer:
            self._timer.cancel()
        self._held += self._decoder.decode(data)
        # Only time tells Esc from the start of a sequence that a slow link has split.
        if self._held.endswith(("\x1b", "\x1b[", "\x1bO")):
            self._timer = asyncio.get_running_loop().call_later(_ESCAPE_SECONDS, self._deliver)
        else:
            self._deliver()

    def _deliver(self) -> None:
        text, self._held = self._held, ""
        for part in self._splitter.split(text):
            for key in keys_in(part) if isinstance(part, str) else [part]:
                self._on_key(key)
