"""The fold of the log that says what auto mode has blocked, and what has come of that."""

from roost.app.engine.state import Fold
from roost.app.protocol import records as r
from roost.app.protocol.topics import permissions as p

_MOST_IN_A_ROW = 3
_MOST_IN_ALL = 20
_MOST_LISTED = 50


class Ledger(Fold):
    def __init__(self) -> None:
        self.chosen: p.ClassifierChosen | None = None
        self.blocked: dict[str, p.CallBlocked] = {}
        self.approved: list[p.CallBlocked] = []
        """Those that the model has yet to hear of."""
        self.pause = ""
        """Why calls go to the user instead of the classifier; empty while they do not."""
        self._in_a_row = self._in_all = 0

    def apply(self, record: r.Record) -> None:
        match record:
            case p.ClassifierChosen():
                self.chosen = record
            case p.CallBlocked():
                self.blocked[record.call] = record
                if len(self.blocked) > _MOST_LISTED:
                    del self.blocked[next(iter(self.blocked))]
                self._count_block()
            case r.CallStarted():
                self._in_a_row = 0
            case p.AutoModeResumed() | r.SessionReopened():
                self.pause, self._in_a_row = "", 0
            case p.BlocksApproved():
                self.approved += filter(None, (self.blocked.pop(c, None) for c in record.calls))
            case p.RetriesOffered():
                self.approved = [each for each in self.approved if each.call not in record.calls]

    def _count_block(self) -> None:
        self._in_a_row += 1
        self._in_all += 1
        if self._in_all >= _MOST_IN_ALL:
            self.pause, self._in_all = f"has blocked {_MOST_IN_ALL} calls in this session", 0
        elif self._in_a_row >= _MOST_IN_A_ROW:
            self.pause = f"blocked {_MOST_IN_A_ROW} calls in a row"
