"""One spelling for each key, however it was written or reported."""

import re
from functools import lru_cache

Chord = tuple[str, ...]
"""Keys pressed one after another. Most chords are one key long."""

_MODIFIERS = {
    "ctrl": ("ctrl", "control"),
    "alt": ("alt", "opt", "option", "meta"),
    "shift": ("shift",),
    "cmd": ("cmd", "command", "super", "win"),
}
_MODIFIER_OF = {alias: name for name, aliases in _MODIFIERS.items() for alias in aliases}
_ALIASES = {
    "escape": "esc",
    "return": "enter",
    "pageup": "pgup",
    "pagedown": "pgdn",
    "del": "delete",
    "comma": ",",
    "underscore": "_",
    " ": "space",
}
_NAMED = re.compile(
    r"esc|enter|tab|space|up|down|left|right|backspace|delete|insert|home|end|pgup|pgdn|capslock"
    r"|f[12]?\d"
)


@lru_cache(maxsize=256)
def spell(key: str) -> str:
    """`Control+Return` is `ctrl+enter`, `shift+k` is `K`, and `ctrl+K` is `ctrl+k`."""
    *written, base = re.split(r"\+(?!$)", key)
    if unknown := [word for word in written if word.lower() not in _MODIFIER_OF]:
        raise ValueError(f'"{unknown[0]}" is not a modifier')
    held = {_MODIFIER_OF[word.lower()] for word in written}
    if held or len(base) > 1:
        base = base.lower()
    base = _ALIASES.get(base, base)
    if len(base) != 1 and not _NAMED.fullmatch(base):
        raise ValueError(f'"{base}" is not a key')
    # Terminals send the same byte for both.
    if (held, base) == ({"ctrl"}, "@"):
        base = "space"
    if held == {"shift"} and len(base) == 1:
        return base.upper()
    return "+".join([*(name for name in _MODIFIERS if name in held), base])


def parse_chord(text: str) -> Chord:
    return tuple(map(spell, text.split() or [text]))
