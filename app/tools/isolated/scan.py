"""A stand-in for ripgrep, on machines that lack it."""

import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from pathspec import GitIgnoreSpec
from wcmatch import glob

from roost.app.config.encoding import as_text, is_binary
from roost.app.config.files import MIB
from roost.app.config.project import checkout_of
from roost.app.tools.errors import ToolError
from roost.app.tools.isolated.find import GLOB_FLAGS
from roost.app.tools.search import LONGEST_LINE, MOST_OUTPUT, Found, Search

_LARGEST_FILE = 256 * MIB
# Each ignore file's folder, with a trailing slash, and its patterns. The innermost comes first.
_Ignores = list[tuple[str, GitIgnoreSpec]]


def run(search: Search) -> Found:
    flags = re.MULTILINE | re.IGNORECASE * search.ignore_case | re.DOTALL * search.multiline
    try:
        if re.search(r"\[:\w+:\]", search.pattern):
            raise re.error("classes such as [:alpha:] need ripgrep, which is not installed")
        pattern = re.compile(search.pattern, flags)
    except re.error as error:
        raise ToolError(f"regex parse error: {error}") from None
    output = bytearray()
    is_wanted = _file_filter(search)
    for path in _files(search.root) if search.root.is_dir() else [str(search.root)]:
        if path == str(search.root) or is_wanted(os.path.relpath(path, search.root)):
            lines = "".join(_report(search, pattern, path, _read(path)))
            if lines and output and (search.before or search.after):
                output += b"--\n"
            output += os.fsencode(lines)
            if len(output) >= MOST_OUTPUT:
                break
    return Found(bytes(output[:MOST_OUTPUT]), len(output) >= MOST_OUTPUT)


def _file_filter(search: Search) -> Callable[[str], bool]:
    groups = [search.globs] if search.globs else []
    if search.file_type:
        from pygments.lexers import find_lexer_class_by_name
        from pygments.util import ClassNotFound

        try:
            names = find_lexer_class_by_name(search.file_type).filenames
        except ClassNotFound:
            raise ToolError(f"unrecognized file type: {search.file_type}") from None
        groups.append((*names, *(f"{name}x" for name in names if name in ("*.ts", "*.js"))))
    flags = GLOB_FLAGS | glob.MATCHBASE | glob.NEGATE | glob.NEGATEALL
    matchers = [glob.compile(group, flags=flags) for group in groups]
    return lambda name: all(matcher.match(name) for matcher in matchers)


def _files(root: Path) -> Iterator[str]:
    checkout = checkout_of(root)
    names = (".gitignore", ".ignore") if checkout else (".ignore",)

    def ignores_in(folder: Path, files: tuple[str, ...] = names) -> _Ignores:
        lines = [line for name in files for line in _read(str(folder / name)).splitlines()]
        return [(f"{folder}/", GitIgnoreSpec.from_lines(lines))] if lines else []

    def walk(folder: Path, outer: _Ignores) -> Iterator[str]:
        ignores = ignores_in(folder) + outer
        with suppress(OSError):
            for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
                is_folder = entry.is_dir(follow_symlinks=False)
                name = f"{entry.path}/" if is_folder else entry.path
                if entry.name == ".git" or _is_ignored(name, ignores):
                    continue
                if is_folder:
                    yield from walk(Path(entry.path), ignores)
                elif entry.is_file(follow_symlinks=False):
                    yield entry.path

    above: _Ignores = []
    if checkout:
        above = [
            i
            for parent in root.parents
            if parent.is_relative_to(checkout)
            for i in ignores_in(parent)
        ]
        above += ignores_in(checkout, (".git/info/exclude",))
    return walk(root, above)


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    verdicts = (spec.check_file(path.removeprefix(base)).include for base, spec in ignores)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _read(path: str) -> str:
    """Empty for a file that is binary or unreadable."""
    with suppress(OSError), open(path, "rb") as file:
        start = file.read(8192)
        if is_binary(start):
            return ""
        if os.fstat(file.fileno()).st_size > _LARGEST_FILE:
            raise ToolError(f"{path} is over 256 MiB. Exclude it with glob, or install ripgrep.")
        return as_text(start + file.read())
    return ""


def _report(search: Search, pattern: re.Pattern[str], path: str, text: str) -> Iterator[str]:
    if not text or not pattern.search(text):
        return
    lines = text.removesuffix("\n").split("\n")
    found = _matches(search, pattern, text, lines)
    if not found:
        return
    if search.mode == "files_with_matches":
        yield f"{path}\0"
        return
    if search.mode == "count":
        yield f"{path}\0{len(found)}\n"
        return
    spans = (range(max(i - search.before, 0), min(i + search.after + 1, len(lines))) for i in found)
    previous = None
    for index in sorted({i for span in spans for i in span}):
        if (search.before or search.after) and previous not in (None, index - 1):
            yield "--\n"
        previous = index
        label = f"{index + 1}{':' if index in found else '-'}" if search.line_numbers else ""
        for shown in found[index] if search.only_matching and index in found else [lines[index]]:
            cut = " [... omitted end of long line]" if len(shown) > LONGEST_LINE else ""
            yield f"{path}\0{label}{shown[:LONGEST_LINE]}{cut}\n"


def _matches(
    search: Search, pattern: re.Pattern[str], text: str, lines: list[str]
) -> dict[int, list[str]]:
    """The matched text on each line that has any, by index."""
    found: dict[int, list[str]] = {}
    if not search.multiline:
        for index, line in enumerate(lines):
            if pattern.search(line):
                found[index] = [match[0] for match in pattern.finditer(line) if match[0]]
        return found
    starts = list(accumulate((len(line) + 1 for line in lines[:-1]), initial=0))
    for match in pattern.finditer(text):
        first = bisect_right(starts, match.start()) - 1
        for index, part in enumerate(match[0].removesuffix("\n").split("\n"), first):
            found.setdefault(index, []).append(part)
    return found
