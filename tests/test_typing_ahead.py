"""A key typed before a question was shown never answers it, however late it is handled."""

import asyncio
import os
import sys

import pytest
from textual import events

from roost.app.config.line_mode import Manner
from roost.app.desktop.app import Desktop
from roost.app.line.app import LineMode
from roost.app.line.keyboard import keys_in
from roost.app.protocol.requests import Target
from roost.widgets.answer_guard import AnswerGuard
from tests.kit import call, say
from tests.kit.story import at
from tests.kit.waiting import until


@pytest.fixture
def asker(me, model):
    model.will(call("Bash", command="mkfifo approved"))
    return me.sees(me.dispatch("ask me"), state="blocked")


@pytest.fixture
def guard_is_due(monkeypatch):
    """Set once a question has been on screen for long enough to take keys."""
    is_due, check = asyncio.Event(), AnswerGuard._arm_if_typing_has_paused

    def check_and_tell(guard):
        check(guard)
        is_due.set()

    monkeypatch.setattr(AnswerGuard, "_arm_if_typing_has_paused", check_and_tell)
    return is_due


async def test_a_digit_typed_during_a_slow_start_goes_to_the_prompt(me, asker, guard_is_due):
    class Slow(Desktop):
        async def open_first(self, opening):
            self.post_message(events.Key("1", "1"))
            await super().open_first(opening)
            return await guard_is_due.wait()

    async with at(Slow(me.launch(), asker), (90, 30)) as user:
        await user.see("> 1", "mkfifo approved")


async def test_so_does_one_that_waits_behind_a_slow_key(me, asker, guard_is_due):
    async with me.machine.open_list() as user:
        await user.in_list()
        await user.select(asker.label)
        user.app.post_message(events.Key("right", None))
        user.app.call_later(guard_is_due.wait)
        user.app.post_message(events.Key("1", "1"))
        await user.see("> 1", "mkfifo approved", "context")


async def test_the_inbox_takes_no_answer_that_is_older_than_its_items(me, asker, model):
    model.will(call("Bash", command="mkfifo second"))
    me.sees(me.dispatch("ask me too"), state="blocked")
    ahead = [events.Key("y", "y"), events.Key("enter", "\r")]
    async with me.machine.open_list() as user:
        await user.see("alt+i inbox")
        await user.press("alt+i")
        await user.see("2 sessions waiting")
        for key in ahead:
            await user.press("down")
            await user.stop_seeing("only just appeared")
            user.app.post_message(key)
            await user.see("only just appeared", "2 sessions waiting")


async def test_nor_does_it_send_a_draft_that_has_come_back(roost, model):
    model.will(say("Done."))
    async with roost.open() as user:
        await user.type("!touch unseen")
        await user.see("touch unseen")

    class TypedAt(Desktop):
        def on_mount(self):
            for key in ("z", "enter"):
                self.post_message(events.Key(key, None))

    async with at(TypedAt(roost.launch(), Target()), (90, 30)) as user:
        await user.see("Done.")
        assert model.last.text.endswith("z") and "unseen" not in model.last.text
        await user.press("ctrl+s")
        await user.see("touch unseen")


async def test_a_screen_readers_early_yes_is_a_prompt(me, asker, monkeypatch):
    master, slave = os.openpty()
    with open(master), open(slave) as terminal:
        monkeypatch.setattr(sys, "stdin", terminal)
        app = LineMode(me.launch(), Manner(), asker)
        for key in keys_in("y\r"):
            app._key_arrived(key)
        app.console.last_key -= 60
        running = asyncio.create_task(app._run())
        await until(lambda: app.stage.place and app.places.session.status.queue == ("y",))
        await until(lambda: app.stage.focus is not app.stage.place)
        app._end()
        await running
