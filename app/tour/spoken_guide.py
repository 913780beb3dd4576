"""Line mode, which says the next gesture to try."""

import asyncio

from roost.app.client.destinations import TheList
from roost.app.client.opening import Opening
from roost.app.client.terminal_text import Pasted
from roost.app.config.launch import Launch
from roost.app.config.line_mode import Manner
from roost.app.line.app import LineMode
from roost.app.line.keyboard import Key
from roost.app.tour.lessons import FAREWELL, LESSONS, Course
from roost.app.tour.scenes import start_scenes
from roost.keymaps.actions import key_for

# What is said at once after an arrow key is cut off by the reading of the row.
_LISTENING_SECONDS = 1


class SpokenTour(LineMode):
    def __init__(self, launch: Launch, manner: Manner) -> None:
        super().__init__(launch, manner, TheList())
        self._course = Course(*LESSONS)

    async def open_first(self, opening: Opening) -> bool:
        await start_scenes(self.launch, self.service)
        self.stage.tell("This is a tour, with a scripted model.")
        is_open = await super().open_first(opening)
        self._teach()
        return is_open

    def parting_words(self) -> str:
        return FAREWELL

    async def press(self, key: Key | Pasted) -> None:
        slot = "list" if self.stage.focus is self.places.list else "main"
        await super().press(key)
        if isinstance(key, Key) and self._course.notice(key.name, slot):
            asyncio.get_running_loop().call_later(_LISTENING_SECONDS, self._teach)

    def _teach(self) -> None:
        progress, lesson = self._course.progress(" of "), self._course.lesson
        self.stage.tell(f"Tour {progress}: {key_for(lesson.action)} {lesson.advice}.")
