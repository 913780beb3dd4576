"""Finding paths by part of their name, quickly enough to follow the keys."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

_PATHS_PER_CHUNK = 5_000
_ENOUGH = 200


class PathIndex:
    """Files and their folders, shallowest first. They are kept as a few long strings, which take
    a third of a list's memory and are searched in C."""

    def __init__(self, files: Iterable[bytes]) -> None:
        by_depth = defaultdict[int, list[bytes]](list)
        folders = {b""}
        for path in files:
            if path and b"\n" not in path:
                by_depth[path.count(b"/", 0, -1)].append(path)
                while (path := path.rstrip(b"/").rpartition(b"/")[0]) not in folders:
                    folders.add(path)
                    by_depth[path.count(b"/")].append(path + b"/")
        paths = list(chain.from_iterable(by_depth[depth] for depth in sorted(by_depth)))
        starts = range(0, len(paths), _PATHS_PER_CHUNK)
        chunks = (b"\n".join([b"", *paths[n : n + _PATHS_PER_CHUNK], b""]) for n in starts)
        self._chunks = [(chunk, chunk.lower()) for chunk in chunks]

    async def find(self, query: str, limit: int) -> list[str]:
        """Paths that hold the query, or failing that its letters in order."""
        wanted = query.encode().lower()
        found = await self._scan(b"\n" + wanted) + await self._scan(b"/" + wanted)
        found += await self._scan(wanted) if len(found) < limit else []
        found = found or await self._scan(_in_order(wanted))
        best = sorted(
            {*found} - {query.encode()} if query.endswith("/") else {*found},
            key=lambda p: _rank(p, wanted),
        )
        return [path.decode(errors="replace") for path in best[:limit]]

    async def _scan(self, wanted: bytes | re.Pattern[bytes]) -> list[bytes]:
        found: list[bytes] = []
        for chunk, folded in self._chunks:
            end = 0
            while (at := _search(folded, wanted, end)) >= 0:
                end = chunk.index(b"\n", at + 1)
                found.append(chunk[chunk.rindex(b"\n", 0, at + 1) + 1 : end])
                if len(found) == _ENOUGH:
                    return found
            await asyncio.sleep(0)
        return found


def _search(text: bytes, wanted: bytes | re.Pattern[bytes], start: int) -> int:
    if isinstance(wanted, bytes):
        return text.find(wanted, start)
    return match.start() if (match := wanted.search(text, start)) else -1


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
