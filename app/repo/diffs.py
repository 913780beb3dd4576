"""The difference between two commits, as a patch or as data."""

import asyncio
import re
from collections.abc import Iterator

from roost.app.protocol.dialogs import Hunk
from roost.app.protocol.topics.landing import FileDiff, FileKind
from roost.app.repo.checkout import Checkout

_DIFF = ("diff-tree", "-r", "--find-renames", "--patch", "--no-ext-diff", "--no-textconv")
_KINDS: dict[str, FileKind] = {"A": "added", "D": "deleted", "R": "renamed"}
_MODES = {"100644": "file", "100755": "executable", "120000": "link", "160000": "submodule"}
_FILE = re.compile(r"^diff --git ", re.MULTILINE)
_HUNK = re.compile(r"^@@ -(\d+)\S* \+(\d+).*\n", re.MULTILINE)


async def patch(checkout: Checkout, old: str, new: str) -> bytes:
    return await checkout.raw(*_DIFF, "--binary", old, new)


async def file_diffs(checkout: Checkout, old: str, new: str) -> list[FileDiff]:
    output = await checkout.raw(*_DIFF, "--raw", "-z", old, new)
    return await asyncio.to_thread(list, _parse(output.decode(errors="replace")))


def _parse(output: str) -> Iterator[FileDiff]:
    """Names come from the listing, where git does not quote them, and hunks from the patch."""
    listing, _, text = output.partition("\0\0")
    fields, patches = iter(filter(None, listing.split("\0"))), iter(_FILE.split(text)[1:])
    for facts in fields:
        old_mode, new_mode, _, _, status = facts.removeprefix(":").split()
        old_path = next(fields) if status[0] == "R" else None
        # A change of type, as from a file to a link, is shown as a deletion and an addition.
        parts = [next(patches) for _ in range(2 if status == "T" else 1)]
        hunks = tuple(hunk for part in parts for hunk in _hunks(part))
        is_binary = any("\nBinary files " in part for part in parts)
        note = _note(_MODES.get(old_mode), _MODES.get(new_mode), is_binary)
        yield FileDiff(next(fields), _KINDS.get(status[0], "changed"), old_path, hunks, note)


def _hunks(text: str) -> Iterator[Hunk]:
    _, *pieces = _HUNK.split(text)
    for old, new, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        lines = (line or " " for line in body.split("\n")[:-1] if not line.startswith("\\"))
        yield Hunk(int(old), int(new), tuple(lines))


def _note(was: str | None, now: str | None, is_binary: bool) -> str:
    if was and now and was != now:
        return f"{was} → {now}"
    if is_binary:
        return "binary"
    kind = now or was or ""
    return kind if kind in ("link", "submodule") else ""
