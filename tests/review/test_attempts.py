from pathlib import Path

import pytest

from tests.kit import call, say
from tests.kit.listener import listening
from tests.landing.conftest import rewrite


async def test_i_try_two_models_compare_them_and_land_one(desk, roost, model, repo, home):
    home.write(".roost/settings.json", {"land": {"check": "grep roses poem.txt"}})

    def attempt(request):
        if any(message["role"] == "assistant" for message in request.body["messages"]):
            return say("Done.")
        return call(
            "Bash", command=rewrite(2, "roses" if "sonnet" in request.body["model"] else "weeds")
        )

    model.will(*[attempt] * 4)
    async with desk("--allowedTools", "Bash,Edit") as me:
        await me.ask("/attempts haiku,sonnet improve line two")
        await me.row_is("improve-line-two-1", state="done")
        await me.row_is("improve-line-two-2", state="done")
        await me.press("alt+a")
        await me.see("+ weeds", "+ roses", "haiku", "sonnet", "1 of 2")
        await me.press("t")
        await me.see("✗ check failed", "✓ check passed")
        assert not any(row.conflicts for row in me.view.roster.rows.values())
        assert "✗ check failed" in roost.run("attempts").stdout.splitlines()[0]

        await me.press("right", "L")
        await me.answer("Land improve-line-two-2?", "y")
        await me.answer("Delete the other attempt?", "y")
        await me.see("Landed", "1 of 1")
    assert "roses" in repo.read("poem.txt")
    assert repo.git("log", "-1", "--format=%s").strip() == "improve line two"


def test_from_the_shell(roost, me, model):
    model.will(say("One."), say("Two."))
    started = roost.run("--attempts", "2", "-n", "try", "do the thing")
    assert "try-1" in started.stdout
    me.until(lambda: [row.state for row in me.rows.values()] == ["done", "done"])
    assert len({row.worktree for row in me.rows.values()} - {""}) == 2


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(("1",), "from 2 to 10"), (("2", "-p"), "cannot go with -p")],
)
def test_a_request_that_makes_no_sense_starts_nothing(roost, me, arguments, complaint):
    assert complaint in roost.run("--attempts", *arguments, "a task").stderr
    assert not me.listen()


def test_a_screen_reader_lands_the_attempt_that_it_names(roost, me, model, repo):
    model.will(say("One."), say("Two."))
    with listening(roost) as user:
        user.ask("/attempts 2 do the thing")
        user.hear("Started do-the-thing-1, do-the-thing-2.")
        me.until(lambda: sum(row.state == "done" for row in me.rows.values()) == 2)
        for row in filter(lambda row: row.contest, me.rows.values()):
            Path(row.worktree, "winner.txt").write_text(row.name)
        user.ask("/attempts")
        user.answer("2. do-the-thing-2", "land 2")
        user.answer("Land do-the-thing-2?", "y")
        user.answer("Delete the other attempt?", "n")
    assert repo.read("winner.txt") == "do-the-thing-2"
