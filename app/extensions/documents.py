"""Markdown files with YAML frontmatter. Each is parsed once for all sessions, until it changes."""

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, Generic, TypeVar

from roost.app.config.encoding import as_text, flaw_in, well_formed
from roost.app.config.errors import RoostError
from roost.app.config.files import (
    DEEPEST,
    LARGEST_TEXT,
    BrokenFile,
    Stamp,
    broken_link,
    read_file,
    stamp,
)
from roost.app.extensions.sources import Source

T = TypeVar("T")
_LONGEST_FRONTMATTER = 64 << 10
_TOO_LONG = f"over the limit of {_LONGEST_FRONTMATTER >> 10} KiB"
# The C parser is ten times as fast, but deep nesting overflows its stack.
_SAFE_FOR_C = 4 << 10
_MOST_ENTRIES = 10_000
_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_LINE_OF_PROSE = re.compile(
    r"^([\w-]+):[ \t]+((?![\"'|>{\[]).*: .*|[@`*].*|\[[^\]\n]*\][ \t]*[^\s#].*)$", re.MULTILINE
)


@dataclass(frozen=True)
class Document:
    path: Path
    meta: dict[str, Any]
    body: str
    problem: str = ""
    """Why the frontmatter was left out."""


@dataclass
class Found(Generic[T]):
    """Definitions by name, and a message for each file that is wholly or partly unusable."""

    items: dict[str, T] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def load(
        self,
        path: Path,
        source: Source,
        define: Callable[[Document, Source], tuple[T | None, list[str]]],
    ) -> T | None:
        root = source.untrusted_root
        try:
            if root and not path.resolve().is_relative_to(root):
                raise BrokenFile(path, "it leads outside a folder that has not been trusted")
            if well_formed(path_name := str(path)) != path_name:
                raise BrokenFile(path, "its name is not valid UTF-8")
            item, problems = _defined(path, stamp(path), source, define)
        except (RoostError, OSError) as error:
            self.problems.append(f"Skipped {error}")
            return None
        self.problems += problems
        return item  # type: ignore[no-any-return]

    def markdown_files(self, place: Path) -> Iterator[Path]:
        """`place` itself or all below it, in order. Links are followed, each folder only once."""
        if os.path.isfile(place):
            yield place
        visited, entries = set(), 0
        for folder, folders, files in os.walk(place, followlinks=True):
            entries += len(folders) + len(files)
            if entries > _MOST_ENTRIES:
                limit = f"over the limit of {_MOST_ENTRIES:,} entries"
                self.problems.append(f"Skipped the rest of {place}: it is {limit}.")
                return
            if (real := os.path.realpath(folder)) in visited:
                folders.clear()
                continue
            visited.add(real)
            folders.sort()
            yield from (Path(folder, name) for name in sorted(files) if name.endswith(".md"))


@lru_cache(maxsize=4096)
def _defined(
    path: Path, _stamp: Stamp | None, source: Source, define: Callable[[Document, Source], Any]
) -> Any:
    flaws: list[str] = []
    item, problems = define(read_document(path, flaws.append), source)
    return item, [*flaws, *(f"{path}: {problem}" for problem in problems)]


def read_text(path: Path, warn: Callable[[str], None] = lambda _: None) -> str:
    if not os.path.exists(path):
        raise RoostError(broken_link(path) or f"{path} does not exist.")
    if flaw := flaw_in(data := read_file(path, LARGEST_TEXT)):
        warn(f"{path}: {flaw}, so some letters are lost. Save it as UTF-8.")
    return as_text(data).replace("\r", "\n")


def read_document(path: Path, warn: Callable[[str], None] = lambda _: None) -> Document:
    text = read_text(path, warn)
    if not (match := _FRONTMATTER.match(text)):
        return Document(path, {}, text.strip())
    body = text[match.end() :].strip()
    try:
        return Document(path, _parse(match[1]), body)
    except ValueError as error:
        return Document(path, {}, body, f"bad frontmatter: {error}")


def _parse(text: str) -> dict[str, Any]:
    """Every scalar is a string; `read_fields` gives it its type."""
    import yaml

    if len(text) > _LONGEST_FRONTMATTER:
        raise ValueError(f"it is {_TOO_LONG}")
    # The parser's time grows with the square of the depth.
    depths = accumulate(1 if sign in "[{" else -1 for sign in re.findall(r"[][{}]", text))
    if max(depths, default=0) > DEEPEST:
        raise ValueError("its brackets are nested too deeply")
    is_fast = len(text) < _SAFE_FOR_C and yaml.__with_libyaml__
    loader = yaml.CBaseLoader if is_fast else yaml.BaseLoader
    try:
        try:
            meta = yaml.load(text, loader)
        except yaml.MarkedYAMLError:
            # People write `description: Use when: …` and `argument-hint: [from] [to]`.
            quoted = _LINE_OF_PROSE.sub(
                lambda line: f"{line[1]}: {json.dumps(line[2].strip(), ensure_ascii=False)}", text
            )
            meta = yaml.load(quoted, loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 2 if error.problem_mark else 1
        raise ValueError(f"line {line}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(str(error).partition("\n")[0]) from None
    # A few lines of aliases to aliases can stand for gigabytes.
    sizes = accumulate(map(len, json.JSONEncoder(ensure_ascii=False).iterencode(meta)))
    if "&" in text and any(size > _LONGEST_FRONTMATTER for size in sizes):
        raise ValueError(f"with its aliases written out, it is {_TOO_LONG}")
    if not isinstance(meta or {}, dict):
        raise ValueError("expected `key: value` lines")
    return {key: value for key, value in (meta or {}).items() if value != ""}


def ignored_fields(document: Document, faults: dict[str, str]) -> list[str]:
    problems = [f"ignored {key}. {fault}." for key, fault in faults.items()]
    return [f"{document.problem}. It loaded without it."] if document.problem else problems
