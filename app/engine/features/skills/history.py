"""What the log says of skills."""

import re

from roost.app.engine.state import Fold
from roost.app.protocol import records as r
from roost.app.protocol.topics import extensions as x

COMMAND = re.compile(r"/([\w.:-]+|[\w./-]+:[\w.-]+)(?:\s+|$)")


class SkillHistory(Fold):
    def __init__(self) -> None:
        self.listed: list[str] = []
        self.matched: set[str] = set()
        self.invoked: dict[str, str] = {}
        """Each skill's latest text, oldest first."""
        self.in_context: set[str] = set()
        self.in_force: list[x.SkillInvoked] = []
        """Those invoked since the user's last message."""
        self.unexpanded: list[str] = []
        self.borrowed: list[x.ModelBorrowed] = []
        self.borrowed_last_turn: list[x.ModelBorrowed] = []

    def apply(self, record: r.Record) -> None:
        match record:
            case x.SkillsListed():
                self.listed = record.names
            case x.SkillMatched():
                self.matched.add(record.name)
            case x.SkillInvoked():
                self.invoked.pop(record.name, None)
                self.invoked[record.name] = record.text
                self.in_context.add(record.name)
                self.in_force.append(record)
            case r.Prompted():
                self.in_force = []
                if COMMAND.match(record.text) and not record.is_verbatim:
                    self.unexpanded.append(record.text)
            case x.PromptExpanded():
                del self.unexpanded[:1]
            case x.ModelBorrowed():
                self.borrowed.append(record)
            case r.Compacted():
                self.in_context.clear()
            case r.TurnEnded():
                self.unexpanded = []
                self.borrowed_last_turn, self.borrowed = self.borrowed, []
