"""Pictures of the screens. `make snapshots` accepts changes; look at them first."""

import pytest

from roost.app.client import resume_list
from roost.app.client.commands import rewind
from tests.conversations.test_resuming import finished
from tests.conversations.test_rewind import FREELY, write
from tests.kit import call, say
from tests.test_snapshots import LOOKS, picture  # noqa: F401


@pytest.fixture(autouse=True)
def steady_figures(monkeypatch):
    for module in (resume_list, rewind):
        monkeypatch.setattr(module, "ago_label", lambda moment: "5m ago")
    monkeypatch.setattr(resume_list, "rough_size_label", lambda size: "24 kB")


@LOOKS
def test_resume_list(picture, talk):  # noqa: F811
    finished(talk, "add a CSV export to the orders page")
    finished(talk, "the login test fails one run in ten", "-n", "flaky-login")
    finished(talk, "try a frozen clock instead", "-c", "--fork-session", "-n", "frozen-clock")

    async def story(me):
        await me.see("+1 more")
        await me.press("right")
        await me.see("↳ flaky-login", "How it ends")

    assert picture(story, "-r")


@LOOKS
def test_rewind_menu(picture, talk, repo):  # noqa: F811
    repo.commit(**{"session.py": "old\n"})
    earlier = talk(*FREELY)
    steps = (write("session.py", "new\n"), call("Bash", command="touch uv.lock"))
    for step in (*steps, answer := say("Fixed.")):
        step.usage = {"input_tokens": 21_000}
    earlier.ask("fix the expiry check", *steps, answer=answer)
    earlier.close()

    async def story(me):
        await me.see("Fixed.")
        await me.ask("/rewind")
        await me.see("❯ fix the expiry check")
        await me.press("enter")
        await me.be_asked("Restore code and conversation")

    assert picture(story, "-c")
