"""A diff as a flat list of places that a cursor can be on, unified or split."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from roost.app.protocol.dialogs import Hunk
from roost.app.protocol.topics.landing import FileDiff

_RUN = re.compile(r" |-+\+*|\++")


class Spot(NamedTuple):
    file: int
    hunk: int = -1
    """-1 for the file's heading."""
    old: int | None = None
    new: int | None = None
    """Indexes into the hunk's lines. When split, a spot can have a different one on each side."""

    @property
    def line(self) -> int:
        return (self.old if self.new is None else self.new) or 0


def number_of(hunk: Hunk, index: int) -> int:
    """A removed line has its old number, and any other its new one."""
    start, other = (hunk.old_start, "+") if hunk.lines[index][0] == "-" else (hunk.new_start, "-")
    return start + sum(line[0] != other for line in hunk.lines[:index])


class Outline:
    def __init__(self, files: Sequence[FileDiff], *, is_split: bool) -> None:
        self.files = files
        self.is_split = is_split
        self.spots: list[Spot] = []
        self.headings: list[int] = []
        self.changes: list[int] = []
        """Where each hunk's first changed line is, or the heading of a file without hunks."""
        for number, file in enumerate(files):
            self.headings.append(len(self.spots))
            if not file.hunks:
                self.changes.append(len(self.spots))
            self.spots.append(Spot(number))
            for place, hunk in enumerate(file.hunks):
                signs = "".join(line[0] for line in hunk.lines)
                self.changes.append(len(self.spots) + len(signs) - len(signs.lstrip()))
                sides = _side_by_side(signs) if is_split else _one_by_one(signs)
                self.spots += [Spot(number, place, old, new) for old, new in sides]

    @cached_property
    def digits(self) -> int:
        ends = (max(h.old_start, h.new_start) + len(h.lines) for f in self.files for h in f.hunks)
        return len(str(max(ends, default=0)))

    def line_at(self, place: int) -> tuple[str, int, str]:
        """The path, number and text that a comment there is about."""
        spot = self.spots[place]
        file = self.files[spot.file]
        if spot.hunk < 0:
            return file.path, 0, ""
        hunk = file.hunks[spot.hunk]
        return file.path, number_of(hunk, spot.line), hunk.lines[spot.line]

    def nearest(self, path: str, number: int) -> int | None:
        """Where a line of an earlier reading of the diff is now."""
        file = next((n for n, each in enumerate(self.files) if each.path == path), None)
        if file is None:
            return None
        first, *later = self.headings[file : file + 2]
        places = range(first, later[0] if later else len(self.spots))
        found = bisect_left(places, number, key=self._new_number)
        return places[min(found, len(places) - 1)]

    def _new_number(self, place: int) -> int:
        if (spot := self.spots[place]).hunk < 0:
            return 0
        hunk = self.files[spot.file].hunks[spot.hunk]
        return hunk.new_start + sum(line[0] != "-" for line in hunk.lines[: spot.line])

    def anchor(self, place: int) -> tuple[str, int]:
        """What `nearest` needs to find this place again."""
        return self.files[self.spots[place].file].path, self._new_number(place)


def step(stops: Sequence[int], place: int, direction: int) -> int:
    """The next stop that way, or `place` if there is none."""
    index = bisect_right(stops, place) if direction > 0 else bisect_left(stops, place) - 1
    return stops[index] if 0 <= index < len(stops) else place


def _one_by_one(signs: str) -> Iterator[tuple[int | None, int | None]]:
    return ((None if s == "+" else n, None if s == "-" else n) for n, s in enumerate(signs))


def _side_by_side(signs: str) -> Iterator[tuple[int | None, int | None]]:
    for run in _RUN.finditer(signs):
        start, end = run.span()
        if run[0] == " ":
            yield start, start
        else:
            middle = start + run[0].count("-")
            yield from zip_longest(range(start, middle), range(middle, end))
