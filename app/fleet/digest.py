"""The fold of a log that a row is drawn from."""

from roost.app.engine.state import Fold
from roost.app.protocol import records as r
from roost.app.protocol.topics.session_facts import Named, PullLinked
from roost.app.protocol.topics.stored import Copied
from roost.app.protocol.topics.worktrees import Binding

_LONGEST_PROMPT = 2000


class Digest(Fold):
    def __init__(self) -> None:
        self.named: Named | None = None
        self.first_prompt = ""
        self.last_prompt = ""
        self.last_words = ""
        """The latest reply that had text, since the latest prompt."""
        self.ending: r.TurnEnded | None = None
        self.asked_at: float | None = None
        """When the open question was first asked. A new worker asks it again."""
        self._question: tuple[str | None, str] | None = None
        self.pulls: tuple[str, ...] = ()
        self.binding = Binding()

    def apply(self, record: r.Record) -> None:
        self.binding.apply(record)
        match record:
            case Named():
                self.named = record
            case r.Prompted():
                self.last_prompt, self.last_words = record.text[:_LONGEST_PROMPT], ""
                self.first_prompt = self.first_prompt or self.last_prompt
            case r.Replied():
                self.last_words = "\n\n".join(record.texts).strip() or self.last_words
            case r.Asked() if (question := (record.call, record.dialog.title)) != self._question:
                self._question, self.asked_at = question, record.time
            case r.Answered():
                self._question = None
            case r.TurnEnded():
                self.ending, self._question = record, None
            case Copied():
                self.ending, self.last_words = None, ""
            case PullLinked() if record.url not in self.pulls:
                self.pulls += (record.url,)
