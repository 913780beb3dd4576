"""Erasing what was typed in a project: its recalled prompts, their pastes, and its drafts."""

import shutil
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from roost.app.client.composing.history import Block, Entry
from roost.app.config.files import replace_file
from roost.app.config.paths import Paths, short_hash
from roost.app.config.trust import is_part_of
from roost.app.protocol.text import counted


def typed_remnants(paths: Paths, project: str | None) -> dict[str, Callable[[], None]]:
    """Each kind that there is any of, described, with the way to erase it. None means all."""

    @cache
    def is_meant(directory: str) -> bool:
        return project is None or is_part_of(Path(directory), Path(project))

    remnants: dict[str, Callable[[], None]] = {}
    entries = [entry for entry in Block(_history(paths)).entries() if is_meant(entry.project)]
    if entries:
        what = f"{counted(len(entries), 'recalled prompt')}, with pastes and images"
        remnants[what] = partial(_forget_prompts, paths, is_meant)
    directories = {project, *(entry.project for entry in entries)} if project else None
    names = map(short_hash, directories) if directories else ["*"]
    drafts = [file for name in names for file in paths.drafts.glob(f"{name}/*.json")]
    if drafts:
        remnants[counted(len(drafts), "unsent draft")] = partial(_erase_drafts, drafts)
    return remnants


def _history(paths: Paths) -> bytes:
    file = paths.prompt_history
    return file.read_bytes() if file.exists() else b""


def _forget_prompts(paths: Paths, is_meant: Callable[[str], bool]) -> None:
    kept: list[bytes] = []
    erased: list[Entry] = []
    for line in _history(paths).splitlines(keepends=True):
        if entries := [entry for entry in Block(line).entries() if is_meant(entry.project)]:
            erased += entries
        else:
            kept.append(line)
    replace_file(paths.prompt_history, rest := b"".join(kept))
    for name in {each.file for entry in erased for each in entry.attachments}:
        if name.encode() not in rest:
            (paths.paste_cache / Path(name).name).unlink(missing_ok=True)


def _erase_drafts(drafts: list[Path]) -> None:
    for folder in {draft.parent for draft in drafts}:
        shutil.rmtree(folder, ignore_errors=True)
