"""Unpacking and copying other people's files. Nothing lands outside the folder that is given."""

import hashlib
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from roost.app.config.errors import RoostError
from roost.app.config.files import MIB
from roost.app.config.plugins.manifest import MANIFEST
from roost.app.config.plugins.plugin import USUAL_PLACES, stays_inside
from roost.app.config.units import size_label

LARGEST = 256 * MIB
ORPHANED = ".orphaned_at"
"""Marks a version that is no longer installed, so a plugin cannot bring its own."""
_MOST_FILES = 20_000
_SIGNS = (MANIFEST, "SKILL.md", "bin", *USUAL_PLACES.values())


class _Member(NamedTuple):
    name: str
    size: int
    mode: int
    open: Callable[[], IO[bytes] | None]


class _Budget:
    def __init__(self) -> None:
        self._size = self._files = 0

    def spend(self, size: int) -> None:
        self._size, self._files = self._size + size, self._files + 1
        if self._size > LARGEST or self._files > _MOST_FILES:
            raise RoostError(
                f"It is over the limit of {size_label(LARGEST)} or {_MOST_FILES:,} files."
            )


def is_plugin(folder: Path) -> bool:
    return any(os.path.exists(folder / sign) for sign in _SIGNS)


def unpack(archive: Path, into: Path) -> Path:
    """Gives the plugin's folder. Only plain files are made, so no link can redirect a later one."""
    into.mkdir()
    budget = _Budget()
    try:
        for member in _zipped(archive) if zipfile.is_zipfile(archive) else _tarred(archive):
            if not stays_inside(member.name):
                raise RoostError(f"Its entry {member.name!r} leads outside the archive.")
            budget.spend(member.size)
            (path := into / member.name).parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                if content := member.open():
                    shutil.copyfileobj(content, file)
            path.chmod(0o755 if member.mode & 0o100 else 0o644)
    except tarfile.ReadError:
        raise RoostError("It is not a zip or tar archive.") from None
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError) as error:
        raise RoostError(f"The archive cannot be read: {error}") from None
    tops = [top for top in into.iterdir() if top.name not in ("__MACOSX", ".DS_Store")]
    return tops[0] if len(tops) == 1 and tops[0].is_dir() and not is_plugin(into) else into


def _zipped(archive: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(archive) as file:
        for info in file.infolist():
            if not (info.is_dir() or stat.S_ISLNK(mode := info.external_attr >> 16)):
                yield _Member(info.filename, info.file_size, mode, partial(file.open, info))


def _tarred(archive: Path) -> Iterator[_Member]:
    with tarfile.open(archive) as file:
        for info in filter(tarfile.TarInfo.isfile, file):
            yield _Member(info.name, info.size, info.mode, partial(file.extractfile, info))


def copy_folder(folder: Path, into: Path, within: Path) -> list[str]:
    """A link to elsewhere `within` becomes a copy. Gives those that it skipped."""
    root, within, budget, skipped = folder.resolve(), within.resolve(), _Budget(), []

    def copy(source: Path, target: Path, above: tuple[Path, ...]) -> None:
        real = Path(os.path.realpath(source))
        is_loop = source.is_symlink() and any(each.is_relative_to(real) for each in above)
        if is_loop or not (real.is_relative_to(within) and (real.is_dir() or real.is_file())):
            skipped.append(str(target.relative_to(into)))
            return
        budget.spend(real.stat().st_size)
        if source.is_symlink() and real.is_relative_to(root):
            target.symlink_to(os.path.relpath(into / real.relative_to(root), target.parent))
        elif real.is_dir():
            target.mkdir()
            for name in sorted(set(os.listdir(real)) - {".git", ORPHANED}):
                copy(real / name, target / name, (*above, real))
        else:
            shutil.copyfile(real, target)
            target.chmod(0o755 if real.stat().st_mode & 0o100 else 0o644)

    copy(root, into, ())
    return skipped


def digest(folder: Path) -> str:
    """Of the names and contents of its files."""
    total = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            total.update(os.fsencode(path.relative_to(folder)))
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:12]
