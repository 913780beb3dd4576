"""Going between a session and the list."""

import asyncio

from textual import events

from roost.app.client.agents import presses
from roost.app.desktop.app import Desktop
from roost.app.desktop.side_panes import SIDE_PANES, Side
from roost.app.protocol.requests import Target
from roost.app.protocol.topics.fleet import Reply
from roost.widgets.pane import SidePane
from tests.kit import call, say
from tests.kit.story import Story


async def test_left_backgrounds_a_turn_without_disturbing_it_and_esc_comes_back(agents, model):
    model.will(
        reply := say("First half, second half.", chunk=12, hold_at="second"), say("Another done.")
    )
    async with agents("--permission-mode", "acceptEdits", opening=Target()) as me:
        await me.ask("write slowly")
        await me.see("First half", "for agents")
        await me.press("left")
        await me.see("Your conversation moved to the background", "Working")
        await me.row_is("write slowly", is_background=True, client_pid=None, state="working")
        await me.ask("another task")
        await me.row_is("another task", state="done", mode="acceptEdits")
        await me.press("escape")
        await me.in_session("write slowly")
        reply.release()
        await me.see("First half, second half.")
        await me.ask("/exit")
        await me.in_list()
    assert len(model.requests) == 2


async def test_left_stays_put_with_text_after_a_deletion_and_in_a_burst(agents, monkeypatch):
    async with agents(opening=Target()) as me:
        await me.ready()
        for key in (events.Key("left", None), events.Key("b", "b")):
            me.app.post_message(key)
        await me.press("left", "a")
        assert (me.prompt.text, me.slot) == ("ab", "main")
        monkeypatch.setattr(presses, "_WARY_SECONDS", 60)
        monkeypatch.setattr(presses, "_DELIBERATE_SECONDS", 60)
        await me.press("delete", "backspace", "left", "left")
        await me.see("again to open agents")
        assert me.slot == "main"
        monkeypatch.setattr(presses, "_DELIBERATE_SECONDS", 0)
        monkeypatch.setattr(presses, "_OFFER_SECONDS", 60)
        await me.press("left")
        await me.see("new session")


async def test_left_can_be_turned_off(agents, home):
    home.write(".roost/settings.json", {"leftArrowOpensAgents": False})
    async with agents(opening=Target()) as me:
        await me.ready()
        await me.press("left")
        assert me.slot == "main" and "for agents" not in me.screen


async def test_each_session_keeps_its_draft_and_its_place(agents, started):
    started("long", say("\n\n".join(f"Paragraph {n}." for n in range(60))))
    started("short")
    async with agents() as me:
        await me.select("long")
        await me.press("right")
        await me.see("Paragraph 59.")
        await me.type("half a thought")
        await me.press("pageup", "pageup")
        place = me.lines[:10]
        await me.press("ctrl+z")
        await me.select("short")
        await me.press("enter")
        await me.see("The result of short.", "s ago.")
        assert me.prompt.text == ""
        await me.ask("/model")
        await me.see("Prices are")
        await me.press("ctrl+z")
        await me.stop_seeing("Prices are")
        await me.select("long")
        await me.press("ctrl+x")
        await me.row_is("long", is_loaded=False)
        await me.press("escape", "enter")
        await me.in_session("long")
        await me.stop_seeing("was stopped")
        assert (me.prompt.text, me.lines[:10]) == ("half a thought", place)


async def test_a_previewed_question_takes_no_keys_and_left_leaves_an_open_one(agents, started):
    started("asks", call("Bash", command="touch made"), state="blocked")
    started("other")
    async with agents(size=(130, 30)) as me:
        await me.select("asks")
        await me.see("touch made", "Agents · 1 waiting")
        await me.type("yes")
        assert me.prompt.text == "yes"
        await me.press("escape", "right")
        await me.be_asked("touch made")
        await me.press("left")
        await me.select("other")
        await me.press("right")
        await me.see("1 agent")
        await me.row_is("asks", state="blocked", client_pid=None)


async def test_a_preview_wakes_nothing_and_a_second_session_is_remembered(agents, started, fleet):
    one, _ = started("one"), started("two")
    async with agents(size=(200, 30)) as me:
        await me.select("one")
        await me.press("ctrl+x", "escape")
        await me.row_is("one", is_loaded=False)
        await me.select("two")
        await me.press("shift+right")
        await me.in_session("two")
        await me.press("f2", "a")
        await me.select("one")
        await me.see("> the task of one", "> the task of two")
        assert not fleet.listen()[one.id].is_loaded
        await me.press("alt+equals_sign", "ctrl+s")
        widths = me.app.main.deck.widths
        await me.press("alt+z")
        assert me.app.main.deck.widths == {"list": 200}
    async with agents(size=(200, 30)) as me:
        await me.select("one")
        await me.until(lambda: me.app.main.deck.widths == widths)
        await me.see("Stopped · The result of one.")


async def test_a_side_pane_is_one_registration(agents, started, monkeypatch):
    class Notes(SidePane, can_focus=True):
        LABEL = "Notes"

        def follow(self, session):
            self.set_title(f"Notes on {session.id[:8]}")

    monkeypatch.setitem(SIDE_PANES, "Notes", Side("n", Notes))
    row = started("one")
    async with agents(size=(120, 30), opening=row) as me:
        await me.press("f2")
        await me.see("n notes")
        await me.press("n")
        await me.see(f"Notes on {row.id}")
        await me.press("alt+x")
        await me.stop_seeing("Notes on")
        await me.in_session("one")


async def test_attaching_among_other_rows_never_passes_through_the_list(fleet, started):
    row, _ = started("one"), started("two")
    desktop, typed = Desktop(fleet.launch(), row), ""
    async with desktop.run_test(size=(90, 30)) as pilot:
        while not (desktop.session and desktop.session.is_attached):
            typed += (digit := str(len(typed) % 10))
            desktop.post_message(events.Key(digit, digit))
            await asyncio.sleep(0.002)
        me = Story(pilot)
        await me.until(lambda: len(me.prompt.text) == len(typed))
        assert me.prompt.text == typed
        await me.press("ctrl+z")
        await me.until(lambda: desktop.return_code == 0)


async def test_a_click_on_a_forks_line_opens_the_copy(agents, model):
    model.will(say("Original."))
    async with agents(opening=Target()) as me:
        await me.ask("begin")
        await me.see("Original.")
        original = me.app.session
        await me.ask("/fork")
        await me.see("session waiting")
        await me.pilot.click(offset=me.find("session waiting"))
        await me.until(lambda: me.app.session is not original and me.slot == "main")
        assert original.is_background


async def test_quitting_with_work_running_offers_the_background(agents, model, fleet):
    model.will(reply := say("Slow work.", hold_at="message_delta"))
    async with agents(opening=Target()) as me:
        await me.ask("begin")
        await me.see("to interrupt")
        await me.press("ctrl+d", "ctrl+d")
        await me.answer("Background work is running", "1")
        await me.until(lambda: me.app.return_code == 0)
    reply.release()
    fleet.sees(*fleet.listen().values(), state="done", is_background=True)


def test_background_frees_the_terminal_and_attach_comes_back(roost, model, fleet):
    model.will(say("First."), reply := say("Second, slowly.", hold_at="slowly"))
    with roost.terminal() as terminal:
        terminal.see("context")
        terminal.type("/bg\r")
        terminal.see("Send a message first")
        terminal.type("\x15begin\r")
        terminal.see("First.")
        terminal.type("/bg go on\r")
        assert terminal.wait() == 0
        terminal.see("backgrounded")
    (row,) = fleet.listen().values()
    with roost.terminal("attach", "beg") as terminal:
        terminal.see("Second,")
        terminal.type("\x1a")
        assert terminal.wait() == 0
    reply.release()
    fleet.sees(row, state="done")
    with roost.terminal("agents", "--cwd", ".") as terminal:
        terminal.see("Completed", "begin")
        terminal.type("\x03\x03")
        assert terminal.wait() == 0
        assert b"\x1b]0;roost agents\a" in terminal.output
    assert "needs a terminal" in roost.run("agents").stderr


async def test_a_preview_left_open_starts_afresh(agents, started, fleet, model, monkeypatch):
    monkeypatch.setattr("roost.app.client.session._MOST_ENTRIES_PREVIEWED", 1)
    row = started("one")
    async with agents(size=(200, 30)) as me:
        await me.select("one")
        session = (await me.until(lambda: me.app.main.switchboard.panes.find(row.session))).session
        first = session.transcript
        model.will(say("The second result."), say("The third result."))
        fleet.request(Reply(row.id, "more", fleet.launch()))
        await me.until(lambda: session.transcript is not first)
        fleet.request(Reply(row.id, "still more", fleet.launch()))
        await me.see("> still more", "The third result.")


async def test_a_small_terminal_names_my_session_and_shows_a_long_message_whole(agents, started):
    started("[b]quiet")
    async with agents(size=(80, 24)) as me:
        await me.select("[b]quiet")
        await me.press("right")
        await me.see("─ [b]quiet ─")
        me.app.main.status_bar.flash(
            "It conflicts with main in " + "a/long/path.py, " * 4 + "z.py."
        )
        await me.see("It conflicts with main", "z.py.")
