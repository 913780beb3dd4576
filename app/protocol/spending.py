"""What every request has cost: `spend/<day>/<project>.jsonl`, a line for each.

It is kept apart from the logs, so that deleting a session leaves the totals true. Each line is
one append, so several engines can write at once.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

import msgspec
from msgspec import Struct

from roost.app.config.files import make_private_folder, replace_file
from roost.app.config.paths import Paths, short_hash
from roost.app.protocol.usage import Spend


class Charge(Struct, frozen=True):
    project: str
    """Empty for a session that is to leave nothing behind."""
    model: str
    spend: Spend


_decoder = msgspec.json.Decoder(Charge)


class Day:
    def __init__(self, paths: Paths, day: date) -> None:
        self.date = day
        self._folder = paths.spend / day.isoformat()
        self._read_to: dict[Path, int] = {}
        self._cost = 0.0

    def add(self, charge: Charge) -> None:
        file = make_private_folder(self._folder) / _file_name(charge.project)
        with open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as out:
            # The break comes first, so that a line torn by a crash spoils no other.
            out.write(b"\n" + msgspec.json.encode(charge))

    def charges(self) -> Iterator[Charge]:
        for file in self._folder.glob("*.jsonl"):
            yield from (charge for charge, _ in _read(file, 0))

    def cost(self) -> float:
        """Only what is new since the last call is read. Blocks."""
        for file in self._folder.glob("*.jsonl"):
            for charge, end in _read(file, self._read_to.get(file, 0)):
                self._cost += charge.spend.cost or 0
                self._read_to[file] = end
        return self._cost

    def raised_cap(self) -> float:
        """What the user has agreed to spend on this day, beyond the setting."""
        with suppress(OSError, ValueError):
            return float((self._folder / "cap").read_text())
        return 0

    def raise_cap(self, dollars: float) -> None:
        replace_file(make_private_folder(self._folder) / "cap", str(dollars).encode())


def days(paths: Paths) -> list[Day]:
    """Oldest first."""
    found = []
    for folder in sorted(paths.spend.glob("*/")):
        with suppress(ValueError):
            found.append(Day(paths, date.fromisoformat(folder.name)))
    return found


def files_by_project(paths: Paths) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for file in paths.spend.glob("*/*.jsonl"):
        charge, _ = next(_read(file, 0), (None, 0))
        found.setdefault(charge.project if charge else "", []).append(file)
    return found


def erase(files: Iterable[Path]) -> None:
    for file in files:
        file.unlink(missing_ok=True)


def _file_name(project: str) -> str:
    return f"{short_hash(project)}.jsonl"


def _read(file: Path, start: int) -> Iterator[tuple[Charge, int]]:
    """Each charge, and where it ends."""
    with suppress(FileNotFoundError), file.open("rb") as lines:
        end = lines.seek(start)
        for line in lines:
            end += len(line)
            with suppress(ValueError):
                yield _decoder.decode(line), end
