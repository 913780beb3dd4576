import asyncio
import json

import pytest

from roost.app.client.inbox.picker import Inbox
from tests.kit import call, say
from tests.kit.listener import listening

OPTIONS = [{"label": "Tabs"}, {"label": "Spaces"}]


@pytest.fixture
def asking(me, model):
    def start(name, step):
        model.will(step)
        return me.sees(me.dispatch(f"the task of {name}", "-n", name), state="blocked")

    return start


def run(command, description="Build"):
    return call("Bash", command=command, description=description)


async def test_i_clear_the_inbox(desk, asking, model, repo):
    asking("first", run("npm test"))
    asking("second", run("touch b"))
    asking("twin", run("npm test", "In other words"))
    asking("cousin", run("npm test -- auth"))
    question = {"question": "Which?", "header": "Style", "options": OPTIONS}
    asking("curious", call("AskUserQuestion", questions=[question]))
    model.will(*(say("Done.") for _ in range(4)))
    async with desk(size=(100, 40)) as me:
        await me.press("alt+i")
        await me.see("5 sessions waiting", "[×2] $ npm test", "first, twin", "Bash(npm test")
        await me.see("That rule also clears: $ npm test -- auth (cousin)")
        await me.press("a")
        await me.answer("❯ 2. Yes, and don't ask again", "enter")
        await me.see("2 sessions waiting", "second: Run this command?")
        await me.row_is("cousin", state="done")
        await me.row_is("twin", state="done")
        await me.row_is("first", state="done")
        await me.press("n")
        await me.see("2. Spaces")
        await me.press("2")
        await me.see("Nothing is waiting for you.")
        await me.row_is("curious", state="done")
    assert "→ Spaces" in str(model.last.body)
    assert not (repo.path / "b").exists()


def test_from_the_shell_and_with_a_screen_reader(roost, me, asking, model):
    one, other = asking("one", run("make a")), asking("other", run("make b"))
    first, _ = json.loads(roost.run("inbox", "--json").stdout)
    assert (first["sessions"], first["body"][0]["text"]) == ([one.id], "make a")
    model.will(say("As you wish."), say("Built."))
    assert roost.run("answer", first["ticket"], "use ninja").returncode == 0
    me.sees(one, state="done")
    assert "use ninja" in str(model.last.body)
    assert roost.run("answer", first["ticket"], "1").returncode == 1

    with listening(roost) as user:
        user.ask("/inbox")
        user.answer("make b", "1")
        user.answer("other: Run this command?", "1")
        user.hear("Nothing is waiting for you.")
    me.sees(other, state="done")


async def test_a_small_terminal_shows_the_edit_that_a_key_would_approve(
    desk, me, asking, model, repo, monkeypatch
):
    repo.write("a.txt", "".join(f"line {n}\n" for n in range(9)))
    edit = call("Edit", file_path="a.txt", old_string="line 4", new_string="the new line")
    repo.commit()
    model.will(call("Read", file_path="a.txt"), edit)
    me.sees(me.dispatch("edit it", "-w", "edit"), state="blocked")
    for name in "abcd":
        asking(name, run(f"make {name}"))
    # As when the worker is too busy to say what else a rule would clear.
    monkeypatch.setattr(Inbox, "_also_cleared", lambda *_: asyncio.Event().wait())
    async with desk(size=(80, 24)) as user:
        await user.see("alt+i inbox")
        await user.press("alt+i")
        await user.see("- line 4", "+ the new line", "1/5")
