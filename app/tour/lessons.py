"""The gestures that the tour teaches, one after another."""

from typing import NamedTuple

from roost.keymaps.actions import key_for

FAREWELL = "The tour's project is gone. Run `roost` in one of your own."


class Lesson(NamedTuple):
    slot: str | None
    """The pane that must have the keys."""
    action: str
    advice: str
    presses: int = 1


LESSONS = (
    Lesson("list", "agents:next", "moves through the sessions"),
    Lesson("list", "agents:peek", "peeks at one. A digit answers its question"),
    Lesson("list", "agents:open", "opens it"),
    Lesson("main", "session:leave", "goes back to the list. It carries on"),
    Lesson("list", "agents:accept", "starts a session on whatever you type first"),
    Lesson("list", "agents:stop", "stops a session. Twice deletes it", presses=2),
    Lesson("list", "agents:restore", "brings it back, with its files"),
    Lesson(None, "app:inbox", "opens the inbox: one key answers a question"),
    Lesson(None, "app:attempts", "compares two attempts at one task"),
    Lesson(None, "app:changes", "shows what the selected session has changed"),
)
PANE_LESSONS = (
    Lesson("side", "diff:comment", "comments on a line, for the agent to address"),
    Lesson("side", "diff:land", "checks the work and puts it on main"),
    Lesson("side", "diff:dismiss", "closes the changes"),
    Lesson("list", "agents:openBeside", "in the list opens a second session, beside if it fits"),
    Lesson(None, "pane:jump", "labels the panes, to jump to one or zoom it"),
)
_LAST = Lesson(None, "app:interrupt", "twice in the list leaves the tour")


class Course:
    def __init__(self, *lessons: Lesson) -> None:
        self._lessons = lessons
        self._done = self._presses = 0

    @property
    def is_over(self) -> bool:
        return self._done == len(self._lessons)

    @property
    def lesson(self) -> Lesson:
        return _LAST if self.is_over else self._lessons[self._done]

    def progress(self, separator: str) -> str:
        return "done" if self.is_over else f"{self._done + 1}{separator}{len(self._lessons)}"

    def notice(self, key: str, slot: str) -> bool:
        """Whether this press completes the lesson."""
        lesson = self.lesson
        if self.is_over or key != key_for(lesson.action) or lesson.slot not in (None, slot):
            return False
        self._presses += 1
        if self._presses < lesson.presses:
            return False
        self._done, self._presses = self._done + 1, 0
        return True
