"""The desktop, with a line on top that names the next gesture to try."""

from textual import events

from roost.app.client.destinations import TheList
from roost.app.client.opening import Opening
from roost.app.config.launch import Launch
from roost.app.desktop.app import Desktop
from roost.app.tour.lessons import FAREWELL, LESSONS, PANE_LESSONS, Course
from roost.app.tour.scenes import start_scenes
from roost.keymaps.actions import sign_for
from roost.widgets.keys import key_name
from roost.widgets.line_widget import LineWidget


class GuideLine(LineWidget):
    """The stylesheet docks it at the top."""


class TourDesktop(Desktop):
    def __init__(self, launch: Launch) -> None:
        super().__init__(launch, TheList())
        self._guide = GuideLine()
        self._course = Course(*LESSONS, *PANE_LESSONS)

    async def open_first(self, opening: Opening) -> bool:
        await start_scenes(self.launch, self.service)
        is_open = await super().open_first(opening)
        await self.screen.mount(self._guide)
        self._draw_guide()
        return is_open

    def parting_words(self) -> str:
        return FAREWELL

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            self._notice(key_name(event))
        await super().on_event(event)

    def _notice(self, key: str) -> None:
        if self.main and self.screen is self.main and self._course.notice(key, self.main.deck.slot):
            self._draw_guide()

    def _draw_guide(self) -> None:
        lesson = self._course.lesson
        self._guide.show(
            (
                (f"Tour {self._course.progress('/')}  ", "warning bold"),
                (sign_for(lesson.action), "accent bold"),
                (f" {lesson.advice}", "text"),
            ),
            (("scripted model", "warning"),),
        )
