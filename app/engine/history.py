import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, cast

from roost.app.engine.blobs import Blobs
from roost.app.engine.context import Context
from roost.app.engine.log import Log
from roost.app.engine.state import Fold, State
from roost.app.protocol.records import Record

F = TypeVar("F", bound=Fold)


class History:
    """A log and its folds. Loading is slow for a long one, and is safe on another thread."""

    def __init__(self, path: Path, *, create: bool) -> None:
        self.log = Log(path, create=create)
        self.is_new = create
        self.folder = path.with_suffix("")
        self.blobs = Blobs(self.folder / "blobs")
        self.state = State()
        self.context = Context(self.blobs)
        self._folds = {kind: kind() for kind in Fold.__subclasses__()}
        with self.closed_on_error():
            for record in self.log.load():
                self.apply(record)

    @contextmanager
    def closed_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    def apply(self, record: Record) -> None:
        self.state.apply(record)
        self.context.apply(record)
        for fold in self._folds.values():
            fold.apply(record)

    def fold(self, kind: type[F]) -> F:
        return cast(F, self._folds[kind])

    def close(self) -> None:
        """A new session that never got a prompt leaves nothing behind."""
        if self.is_new and not self.state.has_prompt:
            self.log.path.unlink(missing_ok=True)
            shutil.rmtree(self.folder, ignore_errors=True)
        self.log.close()
