"""Reading and replacing files so that no reader ever sees half of one."""

import fcntl
import json
import os
import re
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from roost.app.config.encoding import (
    BOM,
    as_text,
    encoding_of,
    flaw_in,
    well_formed,
    with_endings_of,
)
from roost.app.config.errors import RoostError
from roost.app.config.units import size_label

MIB = 1 << 20
LARGEST_JSON = 2 * MIB
LARGEST_STATE = 256 * MIB
"""Claude Code's `.claude.json` grows with use."""
LARGEST_TEXT = 4 * MIB
DEEPEST = 100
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


def read_file(path: Path, limit: int) -> bytes:
    """A missing file is empty. A pipe or a device is refused unopened, as it may never end."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise BrokenFile(path, "not a regular file")
        check_size(status.st_size, limit, path)
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise BrokenFile(path, error.strerror or str(error)) from None


def check_size(size: int, limit: int, source: Path | str) -> None:
    if size > limit:
        raise BrokenFile(source, f"over the limit of {size_label(limit)}")


def broken_link(path: Path) -> str:
    """A warning for a link whose file has moved, which would otherwise pass for no file at all."""
    is_broken = os.path.islink(path) and not os.path.exists(path)
    return f"{path} links to {os.readlink(path)}, which does not exist." if is_broken else ""


def read_object(path: Path, limit: int = LARGEST_JSON) -> dict[str, Any]:
    """The JSON object in `path`. A missing or empty file holds an empty one."""
    return parse_object(read_file(path, limit), path)


def parse_object(data: bytes, source: Path | str) -> dict[str, Any]:
    if not data.lstrip().startswith(b"{") and not as_text(data).strip():
        return {}
    too_deep = BrokenFile(source, f"nested deeper than the limit of {DEEPEST} levels")
    try:
        value = json.loads(data)
    except json.JSONDecodeError as error:
        raise BrokenFile(source, _syntax_error(error)) from None
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise BrokenFile(source, flaw_in(data) or f"not JSON text: {error}") from None
    if not isinstance(value, dict):
        raise BrokenFile(source, "line 1: expected a JSON object")
    if data.count(b"{") + data.count(b"[") > DEEPEST and _is_too_deep(value):
        raise too_deep
    # JavaScript programs save text that they have cut in the middle of an emoji.
    if b"\\ud" in data or b"\\uD" in data:
        return dict(json.loads(well_formed(json.dumps(value, ensure_ascii=False))))
    return value


def _syntax_error(error: json.JSONDecodeError) -> str:
    before, rest, cause = error.doc[: error.pos].rstrip(), error.doc[error.pos :], error.msg
    if rest.startswith(("//", "/*", "#")):
        cause = "JSON allows no comments"
    elif before.endswith(",") and rest.startswith(("}", "]")):
        cause = "JSON allows no comma before a closing bracket"
    return f"line {error.lineno}, column {error.colno}: {cause}"


def _is_too_deep(value: dict[str, Any]) -> bool:
    level: list[Any] = [value]
    for _ in range(DEEPEST):
        contents = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [item for items in contents for item in items if isinstance(item, (dict, list))]
    return bool(level)


@contextmanager
def editing_object(path: Path) -> Iterator[dict[str, Any]]:
    """Change some keys of a JSON file that others may be changing too. A broken one is kept."""
    path = path.resolve()
    with locked_folder(path.parent):
        content = parse_object(data := read_file(path, LARGEST_JSON), path)
        yield content
        replace_file(path, _in_the_style_of(data, content))


def _in_the_style_of(data: bytes, content: dict[str, Any]) -> bytes:
    """People keep these files in git, where only the change should show."""
    old = data.decode(encoding := encoding_of(data), "replace")
    indent = found[1] if (found := re.search(r"\n([ \t]+)", old)) else 2
    new = well_formed(json.dumps(content, indent=indent, ensure_ascii=False)) + "\n"
    return ((BOM if old.startswith(BOM) else "") + with_endings_of(old, new)).encode(encoding)


def replace_file(path: Path, data: bytes, new_mode: int = 0o600) -> None:
    """Write `path` atomically, keeping the mode and owner that it has."""
    scratch = path.with_name(_scratch_name(path, os.urandom(6).hex()))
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


def remove_scratch(path: Path) -> None:
    """Of a `replace_file` that a crash cut short."""
    for scratch in path.parent.glob(_scratch_name(path, "*")):
        scratch.unlink(missing_ok=True)


def _scratch_name(path: Path, unique: str) -> str:
    return f".roost-{zlib.crc32(os.fsencode(path.name)):x}-{unique}.tmp"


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


def unlock(descriptor: int) -> None:
    """A child that is being started shares the descriptor, so closing it may not be enough."""
    fcntl.flock(descriptor, fcntl.LOCK_UN)
    os.close(descriptor)


def is_locked(path: Path) -> bool:
    with suppress(OSError):
        if (descriptor := try_lock(path, 0)) is None:
            return True
        unlock(descriptor)
    return False
