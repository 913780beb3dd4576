"""Which prompts can be gone back to, and what changed after them."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from roost.app.config.errors import RoostError
from roost.app.engine.log import Log
from roost.app.engine.state import Fold
from roost.app.protocol.records import Prompted, Record
from roost.app.protocol.topics.checkpoints import FileKept, Rewound, TreeKept

MOST_CHECKPOINTS = 100


@dataclass
class Step:
    """One change to a file. A crash can leave it with no end."""

    start: FileKept
    end: FileKept | None = None


@dataclass
class Span:
    """A stretch of work in a checkout, in which any file may have changed."""

    start: TreeKept
    end: TreeKept | None = None


class Milestones(Fold):
    """The little that is needed between rewinds."""

    def __init__(self) -> None:
        self.prompts = 0
        self.spans = 0
        self.was_rewound = False

    def apply(self, record: Record) -> None:
        match record:
            case Prompted():
                self.prompts += 1
            case TreeKept(is_after=False):
                self.spans += 1
            case Rewound():
                self.was_rewound = True


class Trail:
    """Read from the log when it is wanted, because it is large and rewinds are rare."""

    def __init__(self, newest_first: Iterator[Record]) -> None:
        self.prompts: list[Prompted] = []
        self.steps: list[Step] = []
        self.spans: list[Span] = []
        changes: list[FileKept | TreeKept] = []
        for record in newest_first:
            if isinstance(record, (FileKept, TreeKept)):
                changes.append(record)
            elif isinstance(record, Prompted):
                self.prompts.insert(0, record)
                if len(self.prompts) == MOST_CHECKPOINTS:
                    break
        for change in reversed(changes):
            self._add(change)

    @classmethod
    async def of(cls, log: Log) -> "Trail":
        return await asyncio.to_thread(cls, log.newest_first())

    def _add(self, record: FileKept | TreeKept) -> None:
        match record:
            case FileKept(is_after=False):
                self.steps.append(Step(record))
            case FileKept():
                mine = (step for step in reversed(self.steps) if step.start.path == record.path)
                if step := next(mine, None):
                    step.end = record
            case TreeKept(is_after=False):
                self.spans.append(Span(record))
            case TreeKept() if self.spans:
                self.spans[-1].end = record

    def prompt(self, record_id: int) -> Prompted:
        for prompt in self.prompts:
            if prompt.id == record_id:
                return prompt
        raise RoostError("That prompt is no longer one of this conversation's checkpoints.")
