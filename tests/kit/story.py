"""A user at the desktop. Steps wait for what they need, and show the screen when they give up."""

import asyncio
from contextlib import asynccontextmanager

from textual import events

from roost.app.desktop.picker_screen import PickerScreen
from roost.widgets.dialog import DialogView
from roost.widgets.prompt import Prompt
from tests.kit.waiting import until


class Story:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def lines(self):
        """Without what shows faintly behind a picker."""
        screen = self.app.screen
        box = (
            (screen.children or [screen])[0].region
            if isinstance(screen, PickerScreen)
            else screen.region
        )
        return [
            (" " * box.x + strip.crop(box.x, box.right).text).rstrip()
            if y in box.line_range
            else ""
            for y, strip in enumerate(screen._compositor.render_strips())
        ]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def prompt(self):
        return self.app.main.deck.current.prompt

    async def until(self, condition):
        return await until(condition, lambda: f"The screen:\n{self.screen}")

    async def see(self, *texts):
        await self.until(lambda: all(map(self.screen.__contains__, texts)))

    async def stop_seeing(self, text):
        await self.until(lambda: text not in self.screen)

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def type(self, text):
        """All at once, as a fast typist's keys arrive."""
        for character in text:
            key = {"\n": "enter", " ": "space"}.get(character, character)
            self.app.post_message(events.Key(key, "\r" if character == "\n" else character))
        await self.pilot.pause()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.pilot.pause()

    async def ready(self):
        await self.until(lambda: isinstance(self.app.focused, Prompt) and "context" in self.screen)

    async def ask(self, text):
        await self.until(lambda: isinstance(self.app.focused, Prompt))
        await self.type(text + "\n")

    async def be_asked(self, title):
        """Wait until the question is on screen and will take an answer."""
        await self.see(title)
        await self.until(
            lambda: (
                self.app.focused
                and any(isinstance(w, DialogView) for w in self.app.focused.ancestors_with_self)
            )
        )

    async def answer(self, title, *keys):
        await self.be_asked(title)
        await self.press(*keys)

    async def idle(self):
        await self.until(
            lambda: not self.app.session.is_working and "to interrupt" not in self.screen
        )

    def find(self, text):
        return next((line.index(text), y) for y, line in enumerate(self.lines) if text in line)


@asynccontextmanager
async def at(desktop, size, story=Story):
    async with desktop.run_test(size=size) as pilot:
        try:
            yield story(pilot)
        finally:
            # A real exit ends these before it removes the widgets, and `run_test` does not.
            await asyncio.sleep(0)
            desktop.workers.cancel_all()
