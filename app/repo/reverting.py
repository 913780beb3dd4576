"""Taking one hunk back out of a working tree, byte for byte."""

import re
from itertools import groupby

from roost.app.config.errors import RoostError
from roost.app.repo import diffs
from roost.app.repo.checkout import Checkout

_FILE = re.compile(rb"^(?=diff --git )", re.MULTILINE)
_HUNK = re.compile(rb"^(?=@@ -)", re.MULTILINE)
_STARTS = re.compile(rb"\A@@ -\d+(\S*) \+(\d+)")
_NEW_NAME = re.compile(rb'^\+\+\+ ("?)b/(.*\n)', re.MULTILINE)
_SUBMODULE = re.compile(rb"^(index|new file|deleted file) .* 160000$", re.MULTILINE)


async def patch_of(checkout: Checkout, old: str, new: str, file: int, hunk: int) -> bytes:
    """By their places in the diff, since a name as it is shown may not be the name on disk."""
    pieces = _FILE.split(await diffs.patch(checkout, old, new))[1:]
    # A change of type is two pieces under one heading.
    files = [list(same) for _, same in groupby(pieces, lambda piece: piece.partition(b"\n")[0])]
    whole = b"".join(files[file])
    heading, *hunks = _HUNK.split(whole)
    if _SUBMODULE.search(heading):
        raise RoostError("A submodule cannot be reverted from here.")
    name = _NEW_NAME.search(heading)
    if not name or len(files[file]) > 1 or b"\nnew file mode " in heading:
        return whole
    # Git would look where the lines used to be, and take the nearest that read the same.
    placed = _STARTS.sub(rb"@@ -\2\1 +\2", hunks[hunk]) if hunk else hunks[0]
    # Under a heading of its own, so that a rename or a new mode stays.
    return b"--- %sa/%s%s%s" % (name[1], name[2], name[0], placed)


async def apply(checkout: Checkout, patch: bytes, *, reverse: bool) -> None:
    """All of it or none."""
    exact = checkout.with_config("apply.ignoreWhitespace=no")
    direction = ["--reverse"] if reverse else []
    await exact.git("apply", "--whitespace=nowarn", *direction, stdin=patch)
