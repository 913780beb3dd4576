"""Running totals and names, for the title, the footer and the status line."""

import re

from msgspec.structs import replace

from roost.app.engine.feature import Feature
from roost.app.engine.state import Fold
from roost.app.protocol import records as r
from roost.app.protocol.events import Status
from roost.app.protocol.topics.session_facts import Backgrounded, Named
from roost.app.protocol.topics.worktrees import Binding
from roost.app.protocol.usage import Usage

_PUSH = re.compile(r"\bgit\b.* push\b|\bgh pr |\bglab mr ")


class Tally(Fold):
    def __init__(self) -> None:
        self.name = self.generated_name = ""
        self.opened = self.api_seconds = self.last_reply = 0.0
        self.binding = Binding()
        self.is_background = False
        self.lines_added = self.lines_removed = self.pushes = self.prompt = self.prompts = 0
        self.latest: Usage | None = None
        """Of the last reply, unless the conversation has been compacted since."""
        self._pushing: set[str] = set()

    def apply(self, record: r.Record) -> None:
        self.binding.apply(record)
        match record:
            case r.SessionStarted() | r.SessionReopened():
                self.opened = record.time
            case Named(is_generated=True):
                self.generated_name = record.name
            case Named():
                self.name = record.name
            case Backgrounded():
                self.is_background = True
            case r.Prompted():
                self.prompt, self.prompts = record.id, self.prompts + 1
            case r.Replied():
                self.api_seconds += record.seconds
                self.latest, self.last_reply = record.spend.usage, record.time
                subjects = record.subjects.items()
                self._pushing = {call for call, subject in subjects if _PUSH.search(subject[:500])}
            case r.Compacted():
                self.latest = None
            case r.CallEnded():
                self.pushes += record.call in self._pushing
                if record.diff:
                    self.lines_added += record.diff.count("+")
                    self.lines_removed += record.diff.count("-")


class Tallying(Feature):
    main_only = True

    def describe(self, status: Status) -> Status:
        tally = self.session.history.fold(Tally)
        return replace(
            status, name=tally.name, generated_name=tally.generated_name, pushes=tally.pushes
        )
