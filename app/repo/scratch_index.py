"""A throw-away copy of a checkout's index, whose sizes and times spare git from reading files."""

import asyncio
import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from roost.app.config.files import stamp
from roost.app.config.paths import short_hash
from roost.app.repo.checkout import Checkout
from roost.app.repo.git import GitError

_KEPT = "roost-index-"
_SETTLED_NANOSECONDS = 1_000_000_000


@asynccontextmanager
async def scratch_folder() -> AsyncIterator[Path]:
    folder = await asyncio.to_thread(tempfile.TemporaryDirectory, prefix="roost-")
    try:
        yield Path(folder.name)
    finally:
        await asyncio.shield(asyncio.to_thread(folder.cleanup))


@asynccontextmanager
async def scratch_index(checkout: Checkout) -> AsyncIterator[Checkout]:
    index = await checkout.git_folder() / "index"
    async with scratch_folder() as folder:
        copy = folder / "index"
        scratch = checkout.with_env(GIT_INDEX_FILE=str(copy)).with_config(
            "core.sparseCheckout=false",
            "core.splitIndex=false",
            "core.ignoreStat=false",
            "core.safecrlf=false",
        )
        if version := stamp(index):
            kept = index.with_name(_KEPT + short_hash(str(version)))
            try:
                await asyncio.to_thread(shutil.copy2, kept, copy)
            except FileNotFoundError:
                await asyncio.to_thread(shutil.copy2, index, copy)
                if stamp(index) == version and time.time_ns() - version[0] > _SETTLED_NANOSECONDS:
                    await _keep_refreshed(scratch, copy, kept)
        yield scratch


async def _keep_refreshed(scratch: Checkout, copy: Path, kept: Path) -> None:
    """Git rereads every file that is as new as the index, which in a new worktree is most of them.

    An index that was written later ends that, and serves until the real one changes.
    """

    def keep() -> None:
        for old in kept.parent.glob(f"{_KEPT}*"):
            old.unlink(missing_ok=True)
        draft = kept.with_suffix(f".{copy.parent.name}")
        shutil.copy2(copy, draft)
        draft.replace(kept)

    with suppress(GitError, OSError):
        flags = ("-q", "--unmerged", "--ignore-submodules", "--refresh", "--force-write-index")
        await scratch.git("update-index", *flags)
        await asyncio.to_thread(keep)
