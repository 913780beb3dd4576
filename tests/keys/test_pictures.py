"""Pictures of the screens for reading and for looking things up."""

import time
from types import SimpleNamespace

from tests.kit.script import reply, say, use
from tests.test_snapshots import LOOKS, REPORT, picture  # noqa: F401

pytestmark = LOOKS


def test_viewer_over_a_checklist(picture, roost, model, monkeypatch):  # noqa: F811
    monkeypatch.setattr(
        "roost.widgets.transcript.time",
        SimpleNamespace(strftime=lambda *_: "5 May 09:30", localtime=time.localtime),
    )
    roost.env["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
    steps = ("Find where tokens expire", "Fix the comparison", "Run the suite")
    model.will(
        reply(
            *(use("TaskCreate", subject=step, description=step) for step in steps),
            use("TaskUpdate", taskId="1", status="completed"),
            use("TaskUpdate", taskId="2", status="in_progress"),
            usage={"input_tokens": 21_000},
        ),
        say(REPORT, usage={"input_tokens": 21_000}),
    )

    async def story(me):
        await me.see("not run")
        await me.idle()
        await me.press("ctrl+o", *"/expir", "enter")
        await me.see("matches")

    assert picture(story, "the login test fails one run in ten")


def test_theme_picker(picture):  # noqa: F811
    async def story(me):
        await me.ask("/theme")
        await me.see("Welcome")

    assert picture(story)
