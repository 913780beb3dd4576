"""CLAUDE.md, AGENTS.md and rules: the instructions that people keep for their agents."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from roost.app.config.errors import RoostError
from roost.app.config.files import broken_link
from roost.app.config.launch import Launch
from roost.app.config.nesting import is_within, lineage
from roost.app.config.paths import MANAGED
from roost.app.config.project import checkout_of
from roost.app.config.settings import Settings
from roost.app.extensions.documents import (
    Document,
    Found,
    ignored_fields,
    read_text,
)
from roost.app.extensions.fields import Words, matches_globs, read_fields
from roost.app.extensions.sources import Source, discovers

Scope = Literal["Managed", "User", "Project", "Local"]
Reason = Literal["session_start", "nested_traversal", "path_glob_match", "include"]
_MOST_HOPS = 4
_FENCE = r"^[ \t]*(?P<fence>`{3,}+|~{3,}+)(?s:.*?)(?:^[ \t]*(?P=fence)[`~]*+[ \t]*+$|\Z)"
# A comment that never closes takes the rest, or each later one would be searched to the end too.
_FENCE_OR_COMMENT = re.compile(
    rf"{_FENCE}|(?P<comment>^ {{0,3}}<!--(?s:.*?)-->[ \t]*\n?)|^ {{0,3}}<!--(?s:.*)",
    re.MULTILINE,
)
_CODE_OR_IMPORT = re.compile(
    rf"{_FENCE}|(?<!`)(?P<ticks>`++)[^\n]*?(?<!`)(?P=ticks)|(?<!\S)@(?P<path>(?:\\ |\S)+)",
    re.MULTILINE,
)


class MemoryFile(NamedTuple):
    path: Path
    text: str
    scope: Scope
    reason: Reason


class _Rule(Struct, frozen=True):
    paths: Words = ""


@dataclass
class Memory:
    """Collects memory files in the order that the model should read them, each only once."""

    root: Path
    """The project. Its files may not pull in anything from outside without approval."""
    launch: Launch
    settings: Settings
    may_leave_project: bool
    already_loaded: set[str] = field(default_factory=set)
    files: list[MemoryFile] = field(default_factory=list)
    held_back: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def load_at_start(self, directory: Path) -> None:
        self._load(MANAGED / "CLAUDE.md", "Managed", "session_start")
        given = [entry for entry in self.settings.entries if entry.key == "claudeMd"]
        if given and (given[-1].is_managed or not self.launch.is_safe_mode):
            name = Path("the claudeMd setting")
            self.files.append(MemoryFile(name, given[-1].value, "Managed", "session_start"))
        for folder in self._user_folders():
            for path in _candidates(folder):
                self._load(path, "User", "session_start")
            self._load_rules(folder, "User", "session_start")
        self._load_folders([*reversed(directory.parents), directory], "session_start")

    def load_for(self, file: Path, directory: Path) -> None:
        """The files of the subdirectories down to `file`, and the rules whose paths cover it."""
        above = lineage(file.parent)[::-1]
        below = [folder for folder in above if folder != directory and is_within(folder, directory)]
        self._load_folders(below, "nested_traversal")
        if is_within(file, directory):
            for own in filter(_has_rules, self._user_folders()):
                self._load_rules(own, "User", "path_glob_match", str(file.relative_to(directory)))
        if not discovers(self.launch, "project"):
            return
        for folder in above:
            if is_within(directory, folder) or folder in below:
                for own in filter(_has_rules, _own_folders(folder)):
                    name = str(file.relative_to(folder))
                    self._load_rules(own, "Project", "path_glob_match", name)

    def _user_folders(self) -> tuple[Path, ...]:
        paths = self.launch.paths
        return (paths.claude, paths.roost) if discovers(self.launch, "user") else ()

    def _load_folders(self, folders: Iterable[Path], reason: Reason) -> None:
        for folder in folders:
            if discovers(self.launch, "project"):
                own = _own_folders(folder)
                for path in _candidates(folder, *own):
                    self._load(path, "Project", reason)
                for holder in filter(_has_rules, own):
                    self._load_rules(holder, "Project", reason)
            if discovers(self.launch, "local"):
                self._load(folder / "CLAUDE.local.md", "Local", reason)

    def _load_rules(
        self, folder: Path, scope: Scope, reason: Reason, touched: str | None = None
    ) -> None:
        """Those with no `paths`, or else those whose `paths` match `touched`."""
        found = Found[tuple[Words, str]]()
        for path in found.markdown_files(folder / "rules"):
            if not (rule := found.load(path, Source("project", folder), _define_rule)):
                continue
            globs, body = rule
            try:
                if (globs and matches_globs(globs, touched)) if touched else not globs:
                    self._load(path, scope, reason, text=body)
            except ValueError as error:
                self.warnings.append(f"Skipped {path}: {error}.")
        self.warnings += found.problems

    def _load(self, path: Path, scope: Scope, reason: Reason, text: str | None = None) -> None:
        if not os.path.isfile(path):
            # The sandbox reserves a missing file's name with a folder.
            if os.path.lexists(path) and not os.path.isdir(path):
                cause = broken_link(path) or f"{path} is not a regular file."
                self.warnings.append(f"Skipped instructions: {cause}")
            return
        is_confined = scope in ("Project", "Local") and not self.may_leave_project
        fence = self._fence_around(path) if is_confined else None
        self._add(MemoryFile(path, "", scope, reason), text, fence, hops=0)

    def _fence_around(self, path: Path) -> Path | None:
        """Above a worktree is its project. Only from home upwards is a file surely the user's."""
        if path.is_relative_to(self.root):
            return self.root
        holder = Path(os.path.commonpath([path, self.root]))
        folders = filter(None, (checkout_of(holder), holder))
        return next((f for f in folders if not self.launch.paths.home.is_relative_to(f)), None)

    def _add(self, file: MemoryFile, text: str | None, fence: Path | None, hops: int) -> None:
        path = file.path
        if not os.path.isfile(path) or str(real := path.resolve()) in self.already_loaded:
            return
        if self._is_excluded(path, real):
            return
        if fence and not real.is_relative_to(fence):
            self.held_back.append(real)
            return
        self.already_loaded.add(str(real))
        try:
            text = read_text(real, self.warnings.append) if text is None else text
        except (RoostError, OSError) as error:
            self.warnings.append(f"Skipped instructions: {error}")
            return
        text = _without_comments(text).strip()
        # A worktree inside its main checkout has the same files as the folders above it.
        if text and not any(text == loaded.text for loaded in self.files):
            self.files.append(file._replace(text=text))
        if hops < _MOST_HOPS:
            for name in _imports(text):
                # What a linked file imports may lie beside the link or beside the file.
                near, far = (self.launch.paths.expand(name, each.parent) for each in (path, real))
                target = near if os.path.exists(near) else far
                self._add(file._replace(path=target, reason="include"), None, fence, hops + 1)

    def _is_excluded(self, path: Path, real: Path) -> bool:
        patterns = self.settings.values.claude_md_excludes
        if not patterns or path.is_relative_to(MANAGED):
            return False
        from wcmatch import glob

        flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB
        return any(glob.globmatch(name, patterns, flags=flags) for name in (path, real))


@lru_cache(maxsize=512)
def _own_folders(folder: Path) -> tuple[Path, Path]:
    return folder / ".claude", folder / ".roost"


def _has_rules(folder: Path) -> bool:
    return os.access(f"{folder}/rules", os.F_OK)


def _candidates(*folders: Path) -> Iterator[Path]:
    return (folder / name for folder in folders for name in ("AGENTS.md", "CLAUDE.md"))


def _define_rule(document: Document, _: Source) -> tuple[tuple[Words, str], list[str]]:
    rule, faults = read_fields(document.meta, _Rule)
    return (rule.paths, document.body), ignored_fields(document, faults)


def _without_comments(text: str) -> str:
    return _FENCE_OR_COMMENT.sub(lambda match: "" if match["comment"] else match[0], text)


def _imports(text: str) -> Iterator[str]:
    for match in _CODE_OR_IMPORT.finditer(text):
        if name := (match["path"] or "").replace("\\ ", " "):
            # "See @docs/style.md." ends a sentence.
            yield from dict.fromkeys((name, name.rstrip(".,;:!?)")))
