"""The difference between two texts, in steps so short that other sessions never notice."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

from roost.app.config.files import MIB
from roost.app.protocol.dialogs import Diff, Hunk

_CONTEXT = 3
_LINE = re.compile(r".*\n|.+")
# Matching is quadratic and holds the interpreter's lock, so a long stretch is cut in two first.
_MOST_MATCHED_LINES = 3000
_PLACES_TO_CUT = sorted((n / 16 for n in range(1, 16)), key=lambda place: abs(place - 0.5))
LONGEST_DIFF = 2 * MIB
"""In characters. A diff is logged, and sent to every screen that shows the session."""
_CUT_SHORT = " … The rest of this change is too long to show."
_Run = tuple[bool, int, int]
"""Whether the lines are the same, and how many there are on each side."""


class _Matcher(SequenceMatcher[str]):
    """difflib's grouping on rapidfuzz's matching. difflib's own takes minutes on a lock file."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._texts = old, new

    def get_opcodes(self) -> list[Any]:
        opcodes, old, new = [], 0, 0
        runs = (run for run in _runs(*self._texts) if run[1] or run[2])
        for is_same, neighbours in groupby(runs, lambda run: run[0]):
            old_from, new_from = old, new
            for _, old_lines, new_lines in neighbours:
                old, new = old + old_lines, new + new_lines
            opcodes.append(("equal" if is_same else "replace", old_from, old, new_from, new))
        return opcodes


def _runs(old: list[str], new: list[str]) -> Iterator[_Run]:
    head = _lines_alike(old, new)
    tail = _lines_alike(old[head:][::-1], new[head:][::-1])
    yield True, head, head
    yield from _runs_between(old[head : len(old) - tail], new[head : len(new) - tail])
    yield True, tail, tail


def _runs_between(old: list[str], new: list[str]) -> Iterator[_Run]:
    if not (old and new) or len(old) == len(new) == 1:
        yield False, len(old), len(new)
    elif max(len(old), len(new)) > _MOST_MATCHED_LINES:
        old_cut, new_cut = _cut(old, new)
        yield from _runs(old[:old_cut], new[:new_cut])
        yield from _runs(old[old_cut:], new[new_cut:])
    else:
        from rapidfuzz.distance import Levenshtein

        for step in Levenshtein.opcodes(old, new, score_hint=64):
            sizes = step.src_end - step.src_start, step.dest_end - step.dest_start
            yield step.tag == "equal", *sizes


def _lines_alike(old: list[str], new: list[str]) -> int:
    differing = (n for n, (was, now) in enumerate(zip(old, new, strict=False)) if was != now)
    return next(differing, min(len(old), len(new)))


def _cut(old: list[str], new: list[str]) -> tuple[int, int]:
    """At a line that each side has just once, or else in the middle of both."""
    for index in (int(len(old) * place) for place in _PLACES_TO_CUT):
        if new.count(old[index]) == 1 and old.count(old[index]) == 1:
            return index, new.index(old[index])
    return len(old) // 2, len(new) // 2


def diff_of(path: str, old_text: str, new_text: str) -> Diff:
    old, new = _lines(old_text, new_text), _lines(new_text, old_text)
    hunks, room, unshown = [], LONGEST_DIFF, dict.fromkeys("+- ", 0)
    for group in _Matcher(old, new).get_grouped_opcodes(_CONTEXT):
        shown = []
        for sign, line in _signed(group, old, new):
            if room < 0:
                unshown[sign] += 1
                continue
            shown.append(sign + line.removesuffix("\n")[:room])
            if (room := room - len(line)) < 0:
                shown.append(_CUT_SHORT)
        if shown:
            hunks.append(Hunk(group[0][1] + 1, group[0][3] + 1, tuple(shown)))
    return Diff(path, tuple(hunks), unshown["+"], unshown["-"])


def _signed(group: list[Any], old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    for change, old_from, old_to, new_from, new_to in group:
        yield from ((" " if change == "equal" else "-", line) for line in old[old_from:old_to])
        if change != "equal":
            yield from (("+", line) for line in new[new_from:new_to])


def _lines(text: str, other: str) -> list[str]:
    """Carriage returns are shown only when they are part of the change."""
    if "\r\n" in other:
        text = text.replace("\r\n", "\n")
    return [line[0] for line in _LINE.finditer(text)]
