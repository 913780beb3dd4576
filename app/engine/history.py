import asyncio
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TypeVar, cast

from roost.app.config.files import stamp
from roost.app.engine.blobs import Blobs
from roost.app.engine.branch import read_branch
from roost.app.engine.context import Context
from roost.app.engine.log import Log
from roost.app.engine.state import Fold, State
from roost.app.protocol.records import Record

F = TypeVar("F", bound=Fold)
_BATCH = 200


def _fold(records: Iterator[Record], folds: Iterable[State | Context | Fold]) -> None:
    """A fold runs much faster over a batch than it does taking turns with the others."""
    while batch := list(islice(records, _BATCH)):
        for fold in folds:
            for record in batch:
                fold.apply(record)


class Reading:
    """A log, folded as it is now. It takes no lock, and blocks for as long as the log is long."""

    def __init__(self, path: Path) -> None:
        self.stamp = stamp(path)
        self.branch = read_branch(path)
        folds: list[State | Context | Fold] = [State(), Context(_blobs_of(path))]
        folds += (kind() for kind in Fold.__subclasses__())
        self.folds = {type(fold): fold for fold in folds}
        _fold(self.branch.records(), folds)


def _blobs_of(log: Path) -> Blobs:
    return Blobs(log.with_suffix("") / "blobs")


class History:
    """A log and its folds. Loading is slow for a long one, and is safe on another thread."""

    def __init__(self, path: Path, *, create: bool, earlier: Reading | None = None) -> None:
        """An `earlier` reading is used if the log has not changed since."""
        self.log = Log(path, create=create)
        self.is_new = create
        self.folder = path.with_suffix("")
        self.blobs = _blobs_of(path)
        self.is_temporary = False
        self.on_close: list[Callable[[], None]] = []
        """What must be let go of even if the session fails to open."""
        try:
            reading = earlier if earlier and earlier.stamp == stamp(path) else Reading(path)
        except BaseException:
            self.log.close()
            raise
        self.log.follow(reading.branch)
        self._folds = reading.folds
        self.state = cast(State, self._folds[State])
        self.context = cast(Context, self._folds[Context])

    async def reload(self) -> None:
        """Fold the log afresh, once it has branched."""
        last_id = None
        while last_id != self.log.last_id:
            last_id = self.log.last_id
            reading = await asyncio.to_thread(Reading, self.log.path)
        self.log.follow(reading.branch)
        # In place, because features hold on to their folds, and to parts that never rewind.
        for kind, fold in self._folds.items():
            for name, value in vars(reading.folds[kind]).items():
                if getattr(fold, name, None) != value:
                    setattr(fold, name, value)

    @contextmanager
    def closed_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    def apply(self, record: Record) -> None:
        for fold in self._folds.values():
            fold.apply(record)

    def fold(self, kind: type[F]) -> F:
        return cast(F, self._folds[kind])

    def close(self) -> None:
        for let_go in self.on_close:
            let_go()
        self.erase_if_unwanted()
        self.log.close()
        self.context.release()

    def erase_if_unwanted(self) -> None:
        """A new session that never got a prompt leaves nothing behind. Blocks."""
        is_unused = (self.is_new or self.state.cleared) and not self.state.has_prompt
        if self.is_temporary or is_unused:
            self.log.path.unlink(missing_ok=True)
            shutil.rmtree(self.folder, ignore_errors=True)
