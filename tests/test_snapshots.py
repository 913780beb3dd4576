"""Pictures of each screen. `make snapshots` accepts changes; look at them first."""

import pytest

from roost.app.desktop.overlay import Overlay
from tests.kit import call, reply, say, text, thinking, use
from tests.kit.story import Story

LOOKS = pytest.mark.parametrize(
    ("theme", "size"),
    [("dark", (120, 44)), ("light", (120, 44)), ("dark", (80, 24))],
    ids=["dark", "light", "narrow"],
)
SOURCE = """class Session:
    expiry: int

    def is_valid(self, now: int) -> bool:
        if now > self.expiry:
            return False
        return True
"""
REPORT = """A token was still accepted **at** its expiry second, so timing decided the test.

```python
assert not Session(expiry=60).is_valid(now=60)  # failed before
```

| Check | Result |
|---|---|
| `check.sh` | passes |
| Integration suite | not run |
"""


@pytest.fixture
def picture(roost, home, snap_compare, theme, size):
    home.write(".roost/settings.json", {"theme": theme})

    def compare(story, *arguments):
        async def run(pilot):
            await story(Story(pilot))
            if isinstance(pilot.app.screen, Overlay):
                await pilot.pause()
                pilot.app.screen.catch_up()

        return snap_compare(roost.desktop(*arguments), terminal_size=size, run_before=run)

    return compare


@pytest.fixture
def task(model, repo):
    repo.write("auth/session.py", SOURCE)
    repo.write("check.sh", "grep -q '>=' auth/session.py && echo '14 passed'")
    steps = [
        reply(
            thinking("Finding where tokens expire"),
            use("Grep", pattern="expiry"),
            use("Read", file_path="auth/session.py"),
        ),
        reply(
            text("The comparison is off by one."),
            use("Edit", file_path="auth/session.py", old_string="now >", new_string="now >="),
        ),
        call("Bash", command="sh check.sh"),
        say(REPORT),
    ]
    for step in steps:
        step.usage = {"input_tokens": 21_000}
    model.will(*steps)
    return "the login test fails one run in ten"


@LOOKS
def test_question(picture, task):
    assert picture(lambda me: me.be_asked("Edit auth/session.py?"), task)


@LOOKS
def test_finished_task(picture, task):
    async def story(me):
        await me.see("not run")
        await me.idle()

    assert picture(story, task, "--permission-mode", "acceptEdits", "--allowedTools", "Bash")


@LOOKS
def test_first_run(picture, roost):
    del roost.env["ANTHROPIC_API_KEY"], roost.env["ANTHROPIC_BASE_URL"]
    assert picture(lambda me: me.answer("Welcome to Roost", "down"))
