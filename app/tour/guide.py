"""The desktop, with a line on top that names the next gesture to try."""

from typing import NamedTuple

from textual import events

from roost.app.config.launch import Launch
from roost.app.desktop.app import Desktop
from roost.app.desktop.layout import Slot
from roost.app.desktop.opening import Opening, TheList
from roost.app.protocol.topics.fleet import Dispatch
from roost.app.tour.script import SCENES
from roost.keymaps.actions import key_for, sign_for
from roost.widgets.keys import key_name
from roost.widgets.line_widget import LineWidget


class Lesson(NamedTuple):
    slot: Slot | None
    """The pane that must have the keys."""
    action: str
    advice: str
    presses: int = 1


LESSONS = (
    Lesson("list", "agents:next", "moves through the sessions"),
    Lesson("list", "agents:peek", "peeks at one. If it has a question, a digit answers"),
    Lesson("list", "agents:open", "opens it"),
    Lesson("main", "session:leave", "goes back to the list. The session carries on"),
    Lesson("list", "agents:accept", "starts a session on whatever you type first"),
    Lesson("list", "agents:stop", "stops a session. Twice deletes it", presses=2),
    Lesson("list", "agents:restore", "brings it back, with its files"),
    Lesson("list", "agents:openBeside", "opens a second session beside the first"),
    Lesson(None, "pane:jump", "labels the panes, to jump to one or zoom it"),
)


class GuideLine(LineWidget):
    pass


class TourDesktop(Desktop):
    _lesson = 0
    _presses = 0

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch, TheList())
        self._guide = GuideLine()

    async def open_first(self, opening: Opening) -> bool:
        for scene in SCENES:
            await self.service.request(Dispatch(self.launch, scene.prompt, scene.name))
        is_open = await super().open_first(opening)
        await self.screen.mount(self._guide)
        self._draw_guide()
        return is_open

    def parting_words(self) -> str:
        return "The tour's project is gone. Run `roost` in one of your own."

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            self._notice(key_name(event))
        await super().on_event(event)

    def _notice(self, key: str) -> None:
        if not self.main or self._lesson == len(LESSONS):
            return
        lesson = LESSONS[self._lesson]
        if key == key_for(lesson.action) and lesson.slot in (None, self.main.deck.slot):
            self._presses += 1
            if self._presses == lesson.presses:
                self._lesson, self._presses = self._lesson + 1, 0
                self._draw_guide()

    def _draw_guide(self) -> None:
        if self._lesson < len(LESSONS):
            lesson = LESSONS[self._lesson]
            step, key, advice = f"{self._lesson + 1}/{len(LESSONS)}", lesson.action, lesson.advice
        else:
            step, key, advice = "done", "app:interrupt", "twice in the list leaves the tour"
        self._guide.show(
            (
                (f"Tour {step}  ", "warning bold"),
                (sign_for(key), "accent bold"),
                (f" {advice}", "text"),
            ),
            (("scripted model", "warning"),),
        )
