"""A block of ports for each session, so that their servers can run side by side.

A claim is a link, `ports/<first port>`, to the session's log.
"""

import asyncio
import os
import socket
from contextlib import suppress
from itertools import chain
from pathlib import Path

from roost.app.config.files import is_locked, locked_folder
from roost.app.config.paths import short_hash
from roost.app.engine.feature import Feature
from roost.app.engine.features.tally import Tally

BLOCK = 10
# Below the ports that systems hand out for outgoing connections.
_FIRSTS = range(20_000, 30_000, BLOCK)


class Ports(Feature):
    main_only = True
    first: int | None = None

    async def preparing(self, *, by_user: bool) -> None:
        world = self.session.world
        try:
            self.first = await asyncio.to_thread(_claim, world.paths.ports, self.session.log_path)
        except OSError as error:
            self.session.live.advise(f"This session has no ROOST_PORT: {error}")
        else:
            world.variables["ROOST_PORT"] = str(self.first)

    async def briefing(self) -> list[str]:
        if not (self.first and (self._has_worktree or self.session.launch.flags.isolates_lazily)):
            return []
        return [
            f"Other agents share this machine. Serve on $ROOST_PORT to $ROOST_PORT+{BLOCK - 1}."
        ]

    async def closing(self) -> None:
        # A worktree's set-up may have written the number into its files.
        if self.first and not self._has_worktree:
            claim = self.session.world.paths.ports / str(self.first)
            await asyncio.to_thread(claim.unlink, missing_ok=True)

    @property
    def _has_worktree(self) -> bool:
        return bool(self.session.history.fold(Tally).binding.current)


def _claim(folder: Path, log: str) -> int:
    with locked_folder(folder):
        claims = _claims_in(folder)
        if own := next((first for first, owner in claims.items() if owner == log), None):
            return own
        first = _choose(claims, log)
        (link := folder / str(first)).unlink(missing_ok=True)
        link.symlink_to(log)
        return first


def _claims_in(folder: Path) -> dict[int, str]:
    claims = {}
    for name in os.listdir(folder):
        with suppress(OSError, ValueError):
            if os.path.exists(link := f"{folder}/{name}"):
                claims[int(name)] = os.readlink(link)
            else:
                os.unlink(link)
    return claims


def _choose(claims: dict[int, str], log: str) -> int:
    """An unloaded session loses its block only when no other is left."""
    start = int(short_hash(log), 16) % len(_FIRSTS)
    in_order: list[int] = [*_FIRSTS[start:], *_FIRSTS[:start]]
    free = (first for first in in_order if first not in claims)
    lapsed = (first for first in in_order if first in claims and not is_locked(Path(claims[first])))
    for first in chain(free, lapsed):
        if _is_unused(first):
            return first
    raise OSError(f"every port from {_FIRSTS.start} to {_FIRSTS.stop - 1} is taken")


def _is_unused(first: int) -> bool:
    try:
        for port in range(first, first + BLOCK):
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
    except OSError:
        return False
    return True
