"""Finding paths by part of their name, quickly enough to follow the keys."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import islice

_CHUNK_BYTES = 250_000
_ENOUGH = 200
# Neighbours in one folder are taken together, as a step of Python for each file takes too long.
_SIBLINGS = re.compile(rb"((?:[^\n/]*+/)*+)[^\n]*+\n(?:\1[^\n/]++\n){0,1000}+")
_Search = Callable[[bytes, bytes], Iterator[bytes]]
"""Finds paths in a chunk, which it is also given in lower case."""


class PathIndex:
    """Files and their folders, shallowest first. They are kept as a few long strings, which take
    a third of a list's memory and are searched in C."""

    def __init__(self, files: bytes) -> None:
        """Each path in `files` ends with a NUL."""
        if b"\n" in files:
            files = b"\0".join(path for path in files.split(b"\0") if b"\n" not in path)
        by_depth = defaultdict[int, list[bytes]](list)
        folders = {b""}
        for siblings in _SIBLINGS.finditer(files.replace(b"\0", b"\n")):
            by_depth[(folder := siblings[1]).count(b"/")].append(siblings[0])
            while folder not in folders:
                folders.add(folder)
                by_depth[folder.count(b"/") - 1].append(folder + b"\n")
                folder = folder[: folder.rfind(b"/", 0, -1) + 1]
        paths = b"".join([b"\n", *(b"".join(by_depth[depth]) for depth in sorted(by_depth))])
        self._chunks = [(chunk, chunk.lower()) for chunk in _in_chunks(paths)]

    async def find(self, query: str, limit: int) -> list[str]:
        """Paths that hold the query, or failing that its letters in order."""
        wanted = query.encode().lower()
        found = await self._scan(partial(_holding, wanted))
        # The scan may have stopped short of the best, whose names start with it.
        if len(found) == _ENOUGH:
            for edge in (b"\n", b"/"):
                found += await self._scan(partial(_holding, edge + wanted))
        found = found or await self._scan(partial(_holding_letters, wanted))
        paths = set(found)
        if query.endswith("/"):
            paths.discard(query.encode())
        best = sorted(paths, key=lambda path: _rank(path, wanted))
        return [path.decode(errors="replace") for path in best[:limit]]

    async def _scan(self, search: _Search) -> list[bytes]:
        found: list[bytes] = []
        for chunk in self._chunks:
            found += islice(search(*chunk), _ENOUGH - len(found))
            if len(found) == _ENOUGH:
                break
            await asyncio.sleep(0)
        return found


def _in_chunks(paths: bytes) -> Iterator[bytes]:
    """Each starts and ends with a line break."""
    start = 0
    while (end := paths.find(b"\n", start + _CHUNK_BYTES)) >= 0:
        yield paths[start : end + 1]
        start = end
    yield paths[start:]


def _holding(wanted: bytes, chunk: bytes, folded: bytes) -> Iterator[bytes]:
    end = 0
    while (at := folded.find(wanted, end)) >= 0:
        end = chunk.index(b"\n", at + 1)
        yield chunk[chunk.rindex(b"\n", 0, at + 1) + 1 : end]


def _holding_letters(wanted: bytes, chunk: bytes, folded: bytes) -> Iterator[bytes]:
    """Dropping all other letters first leaves the pattern a fifth of the work."""
    letters = folded.translate(None, bytes(range(256)).translate(None, wanted + b"\n"))
    paths: list[bytes] = []
    line = counted = 0
    for match in _in_order(wanted).finditer(letters):
        paths = paths or chunk.split(b"\n")
        line, counted = line + letters.count(b"\n", counted, match.end()), match.end()
        yield paths[line]


@lru_cache(maxsize=1)
def _in_order(wanted: bytes) -> re.Pattern[bytes]:
    letters = (re.escape(bytes([letter])) for letter in wanted)
    return re.compile(b"\n" + b"".join(b"[^%s\n]*+%s" % (each, each) for each in letters))


def _rank(path: bytes, wanted: bytes) -> tuple[object, ...]:
    folded = path.lower()
    name = folded.rstrip(b"/").rpartition(b"/")[2]
    is_next_step = folded.startswith(wanted) and b"/" not in folded[len(wanted) : -1]
    is_in_name = _in_order(wanted).match(b"\n" + name)
    fits = (is_next_step, name.startswith(wanted), wanted in name, is_in_name)
    return *(not fit for fit in fits), path.count(b"/", 0, -1), len(path), path
