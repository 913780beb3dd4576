"""The fold that says which prompts can be gone back to, and what changed after them."""

from collections import deque
from dataclasses import dataclass

from roost.app.config.errors import RoostError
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


class Trail(Fold):
    def __init__(self) -> None:
        self.prompts: deque[Prompted] = deque(maxlen=MOST_CHECKPOINTS)
        self.steps: deque[Step] = deque()
        self.spans: deque[Span] = deque()
        self.spans_ever = 0
        self.was_rewound = False

    def apply(self, record: Record) -> None:
        match record:
            case Prompted():
                self.prompts.append(record)
                for changes in (self.steps, self.spans):
                    while changes and changes[0].start.id < self.prompts[0].id:
                        changes.popleft()
            case Rewound():
                self.was_rewound = True
            case FileKept(is_after=False):
                self.steps.append(Step(record))
            case FileKept():
                mine = (step for step in reversed(self.steps) if step.start.path == record.path)
                if step := next(mine, None):
                    step.end = record
            case TreeKept(is_after=False):
                self.spans.append(Span(record))
                self.spans_ever += 1
            case TreeKept() if self.spans:
                self.spans[-1].end = record

    def prompt(self, record_id: int) -> Prompted:
        for prompt in self.prompts:
            if prompt.id == record_id:
                return prompt
        raise RoostError("That prompt is no longer one of this conversation's checkpoints.")
