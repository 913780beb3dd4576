"""Starting, answering, arranging and deleting sessions from the list."""

import pytest
from textual import events

from roost.app.client.agents import deleting
from roost.app.config.trust import TRUSTED, record_decision
from tests.kit import call, fail, say


@pytest.fixture
def unhurried(monkeypatch):
    """A busy machine must not make two presses seem far apart."""
    monkeypatch.setattr(deleting, "CONFIRM_SECONDS", 60)


async def test_i_start_sessions_here_and_there(agents, roost, model, repo):
    repo.git("init", "inner")
    record_decision(roost.paths, repo.path / "inner", TRUSTED, True)
    model.will(say("One."), fail(400, "invalid_request_error"))
    async with agents("--effort", "low") as me:
        await me.see("No sessions yet", "Sessions with a question for you")
        await me.ask("hi")
        await me.see("Too short")
        await me.press("escape")
        await me.ask("/compact")
        await me.see("attach to a session to run it")
        assert me.prompt.text == "/compact"
        await me.press("ctrl+c")
        await me.ask("/model sonnet")
        await me.see("sonnet (session)")
        await me.ask("@inner the first task")
        row = await me.row_is("the first task", state="done")
        assert row.directory.endswith("inner") and "sonnet" in model.last.body["model"]
        assert model.last.body["output_config"]["effort"] == "low"
        await me.type("the second task")
        await me.press("shift+enter")
        await me.in_session("the second task")
        await me.press("left")
        await me.see("Failed", "1 failed")
        await me.type("s:done")
        await me.stop_seeing("the second task")
        await me.press("enter")
        await me.in_session("the first task")


async def test_a_shell_job_takes_what_i_type(agents):
    async with agents() as me:
        await me.ask("!read -p 'Name? ' n; echo hello $n; cat")
        await me.see("Working")
        await me.press("right")
        await me.see("shell job")
        await me.type("you\n")
        await me.see("hello you")
        await me.press("ctrl+d", "left")
        await me.see("Completed")


async def test_in_peek_a_digit_approves_and_words_never_do(agents, started, model, repo):
    started("first", call("Bash", command="mkfifo first"), state="blocked")
    started("second", call("Bash", command="mkfifo second"), state="blocked")
    async with agents() as me:
        await me.select("second")
        typed_blind = events.Key("1", "1")
        await me.press("space")
        await me.see("mkfifo second", "1. Yes", "waiting ")
        typed_blind.time -= 60
        me.app.main.deck.current.peek.shown_since -= 30
        me.app.post_message(typed_blind)
        await me.type("1 more thing: yes, but")
        await me.see("> 1 more thing")
        await me.press("down")
        await me.see("mkfifo first")
        assert me.prompt.text == ""
        model.will(say("Made it."))
        me.app.main.deck.current.peek.shown_since = 0
        await me.press("1")
        await me.row_is("first", state="done")
        await me.select("second")
        model.will(say("I will not."), say("Welcome."))
        await me.type(" not now\n")
        await me.see("I will not.")
        assert "1 more thing: yes, but not now" in model.last.text
        await me.ask("thank you")
        await me.see("Welcome.")
        model.will(say("I saw it."))
        await me.ask("!echo sum-$((2+3))")
        await me.see("I saw it.")
        assert "sum-5" in model.last.text
    assert [path.name for path in repo.path.iterdir() if path.is_fifo()] == ["first"]


async def test_i_pin_rename_and_reorder(agents, started):
    for name in ("alpha", "beta", "gamma"):
        started(name)
    async with agents() as me:
        await me.select("alpha")
        await me.press("ctrl+t")
        await me.see("Pinned")
        await me.select("beta")
        await me.press("shift+up", "ctrl+r")
        await me.type("-two\n")
        await me.see("beta-two")
        await me.until(lambda: me.find("alpha")[1] < me.find("beta-two")[1] < me.find("gamma")[1])
        await me.press("alt+3")
        await me.in_session("gamma")


async def test_two_presses_delete_and_one_key_restores(agents, started, unhurried):
    started("bystander")
    started("doomed", say("Still going.", hold_at="content_block_stop"), state="working")
    async with agents() as me:
        await me.select("doomed")
        await me.press("ctrl+x")
        await me.see("ctrl+x again to delete")
        await me.row_is("doomed", state="stopped")
        await me.press("escape")
        await me.stop_seeing("again to delete")
        await me.press("ctrl+x", "ctrl+x")
        await me.until(lambda: len(me.view.roster.rows) == 1)
        await me.ask("/resume")
        await me.see("Resume a session", "doomed")
        assert "bystander" not in me.screen
        await me.press("escape")
        await me.in_list()
        await me.press("ctrl+u")
        await me.see("Restored doomed.")
        await me.press("up", "up", "up", "ctrl+x")
        await me.answer("Delete 2 sessions under Completed?", "y")
        await me.see("No sessions yet")
        await me.press("ctrl+u")
        await me.see("Restored 2 sessions.")
        await me.row_is("bystander", state="done")
        await me.row_is("doomed", state="stopped")


def test_a_held_key_does_not_go_on_to_delete_the_next_row(fleet, started):
    row, deleter = started("one"), deleting.Deleter(None, None, None)
    presses = [deleter.press(row, 100 + n * 0.4) for n in range(6)]
    assert presses == ["stop", "delete", "", "", "", ""]


async def test_esc_undoes_one_thing_at_a_time(agents, started, home, unhurried):
    home.write(".roost/settings.json", {"editorMode": "vim"})
    started("one")
    async with agents() as me:
        await me.select("one")
        await me.press("space", "ctrl+x", "escape")
        assert "again to delete" not in me.screen and "Reply to one" in me.screen
        await me.press("escape")
        await me.type("a task")
        await me.press("escape")
        assert me.prompt.text == "a task" and "NORMAL" in me.screen
        await me.press("escape")
        assert me.prompt.text == "" and me.app.is_running
        await me.press("escape")
        await me.until(lambda: me.app.return_code == 0)


async def test_i_am_told_when_another_session_finishes(agents, started):
    started("slow", call("Bash", command="mkfifo x"), state="blocked")
    reply = say("Nearly there.", hold_at="content_block_stop")
    started("other", reply, state="working")
    async with agents() as me:
        told = []
        me.app.terminal.notify = lambda title, text: told.append(title)
        reply.release()
        await me.until(lambda: told == ["other finished"])
        assert me.app.terminal._title == "1 awaiting input · roost agents"
