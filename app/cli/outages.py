"""Which hosts failed a moment ago, so that only one shell command waits to find that out."""

import os
import sys
import time
from collections.abc import Iterable
from math import inf
from pathlib import Path

from roost.app.config.files import make_private_folder
from roost.app.config.paths import Paths, short_hash

_BELIEVED_SECONDS = 600
_RECHECK_SECONDS = 15


class Outages:
    def __init__(self, paths: Paths) -> None:
        self._folder = paths.cache / "hosts"

    def begin(self, host: str) -> None:
        make_private_folder(self._folder)
        self._mark(host).touch()

    def end(self, host: str) -> None:
        self._mark(host).unlink(missing_ok=True)

    def among(self, hosts: Iterable[str]) -> list[str]:
        """Those taken to be down. A process that nobody waits for sees whether they are back."""
        ages = {host: age for host in hosts if (age := self._age(host)) < _BELIEVED_SECONDS}
        if max(ages.values(), default=0) > _RECHECK_SECONDS:
            import subprocess

            for host in ages:
                self.begin(host)
            subprocess.run(
                ("sh", "-c", '"$0" -P -m roost.app.cli host list &', sys.executable),
                env=os.environ,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                check=False,
            )
        return list(ages)

    def _age(self, host: str) -> float:
        try:
            return time.time() - self._mark(host).stat().st_mtime
        except FileNotFoundError:
            return inf

    def _mark(self, host: str) -> Path:
        return self._folder / short_hash(host)
