import pytest

from tests.kit import call, reply, say, use
from tests.kit.extensions import cast, document, hook
from tests.test_snapshots import LOOKS, picture

__all__ = ["picture"]


@pytest.fixture(autouse=True)
def set_up(repo):
    repo.write("auth/session.py", "expiry = 60\n")
    skill = document("Go", description="Deploy to staging and watch it", argument_hint="[branch]")
    repo.write(".claude/skills/deploy/SKILL.md", skill)
    hooks = {"PostToolUse": [hook("ruff format", "Edit|Write")], "SessionEnd": [hook("true")]}
    repo.write(".claude/settings.json", {"hooks": hooks})


@LOOKS
def test_a_subagent_asks(picture, model):
    steps = [
        reply(use("Agent", description="fix token expiry", prompt="Fix it")),
        say("An agent is on it."),
        call("Grep", pattern="expiry"),
        call("Read", file_path="auth/session.py"),
        call("Edit", file_path="auth/session.py", old_string="60", new_string="90"),
    ]
    for step in steps:
        step.usage = {"input_tokens": 21_000}
    cast(model, steps[:2], steps[2:])

    async def story(me):
        await me.see("An agent is on it.")
        await me.idle()
        await me.be_asked("Edit auth/session.py?")

    assert picture(story, "fix the expiry")


@LOOKS
@pytest.mark.parametrize(("command", "sign"), [("skills", "Deploy to"), ("hooks", "ruff format")])
def test_lists(picture, command, sign):
    async def story(me):
        await me.ask(f"/{command}")
        await me.see(sign, "esc")

    assert picture(story)
