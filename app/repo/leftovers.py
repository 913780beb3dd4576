"""The files in a worktree that a commit does not hold. Everything here blocks."""

import os
import shutil
import stat
from collections.abc import Iterable, Set
from contextlib import suppress
from pathlib import Path

_CACHES = {"node_modules", ".venv"}


def find(top: Path, accounted_for: Set[str]) -> list[str]:
    """All but links, caches and `accounted_for`. A folder that is wanted whole is named once.

    The disk is walked, not git asked, so that nothing depends on what git cares to list.
    """

    def within(folder: str) -> tuple[list[str], bool]:
        found, is_whole = [], True
        with os.scandir(top / folder) as entries:
            for entry in entries:
                name = f"{folder}{entry.name}"
                if name in accounted_for:
                    is_whole = False
                elif entry.is_file(follow_symlinks=False):
                    found.append(name)
                elif not entry.is_dir(follow_symlinks=False):
                    continue
                elif entry.name == ".git" or _is_repository(entry, f"{name}/" in accounted_for):
                    found.append(name)
                elif _is_cache(entry) and f"{name}/" not in accounted_for:
                    is_whole = False
                else:
                    inner, is_inner_whole = within(f"{name}/")
                    found += [name] if inner and is_inner_whole else inner
                    is_whole &= is_inner_whole
        return found, is_whole

    return sorted(within("")[0])


def _is_repository(folder: os.DirEntry[str], is_tracked: bool) -> bool:
    return not is_tracked and os.path.lexists(Path(folder, ".git"))


def _is_cache(folder: os.DirEntry[str]) -> bool:
    return folder.name in _CACHES or Path(folder, "CACHEDIR.TAG").is_file()


def move(names: Iterable[str], source: Path, target: Path) -> None:
    """Those that are in `source`, over whatever `target` has under the same names."""
    for name in names:
        if os.path.lexists(source / name):
            _clear(target / name)
            try:
                (source / name).rename(target / name)
            except OSError:
                # It is on another disk. The original stays until the copy is complete.
                copy([name], source, target)
                _clear(source / name)


def copy(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        _clear(target / name)
        if (source / name).is_dir():
            shutil.copytree(source / name, target / name, symlinks=True, copy_function=_copy_file)
        else:
            shutil.copy2(source / name, target / name)


def put_back(names: Iterable[str], source: Path, target: Path) -> None:
    """Undo a `move` that may have stopped part way."""
    for name in names:
        if not os.path.lexists(target / name):
            move([name], source, target)
        elif (source / name).is_dir():
            with suppress(shutil.Error):  # Raised for the links that are still there.
                shutil.copytree(
                    source / name,
                    target / name,
                    symlinks=True,
                    copy_function=_copy_if_missing,
                    dirs_exist_ok=True,
                )


def _copy_file(source: str, target: str) -> None:
    """Sockets and pipes hold nothing, and cannot be copied."""
    if os.path.isfile(source):
        shutil.copy2(source, target)


def _copy_if_missing(source: str, target: str) -> None:
    if not os.path.lexists(target):
        _copy_file(source, target)


def _clear(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir() and not path.is_symlink():
        delete(path)
    else:
        path.unlink(missing_ok=True)


def delete(folder: Path) -> None:
    """Links are unlinked, never followed. Read-only folders, as caches often have, go too."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, folders, _ in os.walk(folder):
        for path in (Path(parent, name) for name in folders):
            if not path.is_symlink():
                with suppress(OSError):
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
