"""Telling a program's flags from its operands."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from roost.app.permissions.shell.syntax import Word


class Arguments(NamedTuple):
    flags: list[tuple[str, Word | None]]
    operands: list[Word]

    def values(self, names: Collection[str]) -> list[Word]:
        return [value for flag, value in self.flags if value and is_among(flag, names)]

    def has(self, names: Collection[str]) -> bool:
        return any(is_among(flag, names) for flag, _ in self.flags)


def is_flag(word: Word) -> bool:
    return word.spelling.startswith("-") and word.spelling != "-"


def is_among(flag: str, names: Collection[str]) -> bool:
    """Most programs accept the start of a long flag for the whole."""
    return flag in names or (len(flag) > 2 and any(name.startswith(flag) for name in names))


def split(words: Sequence[Word], valued: Collection[str]) -> Arguments:
    """`valued` are the flags that take the next word."""
    flags: list[tuple[str, Word | None]] = []
    operands: list[Word] = []
    rest = iter(words)
    for word in rest:
        if word.spelling == "--":
            operands += rest
        elif not is_flag(word):
            operands.append(word)
        else:
            for flag, value in _flags_in(word, valued):
                flags.append((flag, value or (next(rest, None) if flag in valued else None)))
    return Arguments(flags, operands)


def mentions(words: Sequence[Word], names: Collection[str], valued: Collection[str] = ()) -> bool:
    """Whether any word could be one of these flags, even one that seems to be a value."""
    return any(
        is_among(flag, names)
        for word in words
        if is_flag(word)
        for flag, _ in _flags_in(word, valued)
    )


def _flags_in(word: Word, valued: Collection[str]) -> Iterator[tuple[str, Word | None]]:
    def attached(value: str) -> Word:
        return Word(value, value, word.is_dynamic)

    text = word.spelling
    if text.startswith("--"):
        flag, equals, value = text.partition("=")
        yield flag, attached(value) if equals else None
        return
    for index, letter in enumerate(text[1:], 2):
        if f"-{letter}" in valued:
            yield f"-{letter}", attached(text[index:]) if text[index:] else None
            return
        if not letter.isalnum():
            yield "-", attached(text[index - 1 :])
            return
        yield f"-{letter}", None
