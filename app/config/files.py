"""Reading and replacing files so that no reader ever sees half of one."""

import fcntl
import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from roost.app.config.errors import RoostError

MIB = 1 << 20
Stamp = tuple[int, int, int]


class BrokenFile(RoostError):
    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path = Path(path)


def stamp(path: Path) -> Stamp | None:
    """A value that changes whenever the file does; None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def parse_object(data: bytes, source: Path | str) -> dict[str, Any]:
    if not data.removeprefix(b"\xef\xbb\xbf").strip():
        return {}
    try:
        value = json.loads(data)
    except json.JSONDecodeError as error:
        raise BrokenFile(
            source, f"line {error.lineno}, column {error.colno}: {error.msg}"
        ) from None
    except (ValueError, RecursionError) as error:
        raise BrokenFile(source, f"not JSON text: {error}") from None
    if not isinstance(value, dict):
        raise BrokenFile(source, "line 1: expected a JSON object")
    return value


def read_object(path: Path, limit: int = 2 * MIB) -> dict[str, Any]:
    """The JSON object in `path`. A missing or empty file holds an empty one."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise BrokenFile(path, "not a regular file")
        if status.st_size > limit:
            raise BrokenFile(path, f"larger than the limit of {limit // MIB} MiB")
        return parse_object(path.read_bytes(), path)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise BrokenFile(path, error.strerror or str(error)) from None


@contextmanager
def editing_object(path: Path) -> Iterator[dict[str, Any]]:
    """Change some keys of a JSON file that others may be changing too. A broken one is kept."""
    path = path.resolve()
    with locked_folder(path.parent):
        content = read_object(path)
        yield content
        replace_file(path, (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode())


def replace_file(path: Path, data: bytes, new_mode: int = 0o600) -> None:
    """Write `path` atomically, keeping the mode and owner that it has."""
    scratch = path.with_name(f".roost-{os.urandom(6).hex()}.tmp")
    try:
        with open(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(data)
            file.flush()
            with suppress(FileNotFoundError, PermissionError):
                old = path.stat()
                new_mode = stat.S_IMODE(old.st_mode)
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
            os.fchmod(file.fileno(), new_mode)
            os.fsync(file.fileno())
        scratch.replace(path)
    except BaseException:
        scratch.unlink(missing_ok=True)
        raise


def make_folders(path: Path, mode: int) -> None:
    """Like `mkdir -p`, but each new folder gets exactly `mode`, whatever the process's umask."""
    if not path.is_dir():
        make_folders(path.parent, mode)
        with suppress(FileExistsError):
            path.mkdir(mode)
            path.chmod(mode)


def make_private_folder(path: Path) -> Path:
    make_folders(path, 0o700)
    return path


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and wait until nobody else holds its lock."""
    lock = os.open(make_private_folder(folder), os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        os.close(lock)


@contextmanager
def locked_file(path: Path) -> Iterator[None]:
    """Wait for the lock of a file that is there only to be locked. It is emptied."""
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def try_lock(path: Path, flags: int = os.O_CREAT) -> int | None:
    """A descriptor holding the file's lock, or None if it is taken. The OS frees it on exit."""
    descriptor = os.open(path, os.O_RDWR | flags, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def is_locked(path: Path) -> bool:
    with suppress(OSError):
        if (descriptor := try_lock(path, 0)) is None:
            return True
        os.close(descriptor)
    return False
