"""Working out what a change would make of a file, without saving it."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from roost.app.config.files import MIB, Stamp, stamp
from roost.app.config.secrets import MASK, Secrets
from roost.app.config.waiting import unless
from roost.app.protocol.dialogs import Diff
from roost.app.tools.diffs import diff_of
from roost.app.tools.errors import ToolError
from roost.app.tools.isolated.runner import run_isolated
from roost.app.tools.textfile import TextFile

T = TypeVar("T")
# Each search or copy of a text holds the interpreter's lock from start to end.
_LARGEST_ON_A_THREAD = MIB
# The largest file takes a few seconds, and far more while agents' builds share the machine.
_TIME_LIMIT = 300


@dataclass(frozen=True)
class Plan:
    text: str
    report: str
    known_whole: bool
    """Whether the model knows every line of the file afterwards."""


@dataclass(frozen=True)
class Draft:
    """A plan that is ready to be saved."""

    stamp: Stamp | None
    """Of the file that it was made from."""
    content: bytes
    diff: Diff
    report: str
    known_whole: bool


@dataclass(frozen=True)
class Drafter:
    """It holds all that it needs from the session, so it can be sent to another process."""

    path: Path
    name: str
    plan: Callable[[TextFile], Plan]
    secrets: Secrets
    is_in_perforce: bool

    async def draft_for(self, use: Callable[[Draft], T], abandoned: asyncio.Event) -> T:
        """`use` runs on a thread."""
        if (version := stamp(self.path)) and version[1] > _LARGEST_ON_A_THREAD:
            drafting = run_isolated("draft", self, returns=Draft, seconds=_TIME_LIMIT)
            if not (draft := await unless(abandoned, drafting)):
                raise ToolError(f"Interrupted. {self.name} is as it was.")
            return await asyncio.to_thread(use, draft)
        return await asyncio.to_thread(lambda: use(self.draft()))

    def draft(self) -> Draft:
        path, name, file = self.path, self.name, TextFile.load(self.path)
        # Replacing a file needs no right to write to it, so the check is ours to make.
        if file.stamp and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            advice = (
                f"Run `p4 edit {name}` first."
                if self.is_in_perforce
                else "Ask the user before changing that."
            )
            raise ToolError(f"{name} is read-only. {advice}")
        plan = self.plan(file)
        # Only a file that spells out the mask itself, and holds no key, may get more of it.
        is_quoted = MASK in file.text and not self.secrets.are_in(file.text)
        if plan.text.count(MASK) > file.text.count(MASK) and not is_quoted:
            raise ToolError(
                f"{MASK} stands for a real key, which {name} would lack. "
                "Edit around that value, or copy it with a command."
            )
        diff = diff_of(name, file.text, plan.text)
        return Draft(file.stamp, file.encode(plan.text), diff, plan.report, plan.known_whole)
