import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

OutputMode = Literal["files_with_matches", "content", "count"]
LONGEST_LINE = 500
MOST_OUTPUT = 16 << 20


@dataclass(frozen=True)
class Search:
    """What ripgrep, or its stand-in, is asked. Both answer with lines in ripgrep's format."""

    pattern: str
    root: Path
    mode: OutputMode
    globs: tuple[str, ...]
    file_type: str | None
    ignore_case: bool
    line_numbers: bool
    only_matching: bool
    multiline: bool
    before: int
    after: int

    @property
    def folder(self) -> Path:
        """Where to search from, which is what globs are relative to."""
        return self.root if self.root.is_dir() else self.root.parent


class Found(NamedTuple):
    output: bytes
    is_cut_short: bool


def pieces_of(output: bytes, mode: OutputMode) -> Iterator[bytes]:
    """Its whole lines or paths, with their ends. Splitting it in one go would hold the loop."""
    piece = rb"[^\0]*(\0|\Z)" if mode == "files_with_matches" else rb".*(\n|\Z)"
    return (found[0] for found in re.finditer(piece, output) if found[1])
