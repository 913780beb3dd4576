import json

import pytest

from tests.kit.script import call, reply, say, use


def create(subject, **more):
    return use("TaskCreate", subject=subject, description=f"Do: {subject}", **more)


@pytest.mark.parametrize(
    ("env", "flags", "offered"),
    [
        ({}, (), set()),
        ({}, ("--model", "claude-sonnet-4-6"), {"TaskCreate"}),
        ({}, ("--allowedTools", "TaskList"), {"TaskCreate"}),
        (
            {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1", "CLAUDE_CODE_ENABLE_TASKS": "0"},
            (),
            {"TodoWrite"},
        ),
    ],
)
def test_which_models_get_which_tools(roost, model, env, flags, offered):
    roost.env |= env
    roost.perform(flags=flags)
    tools = json.dumps(model.last.body["tools"])
    assert {name for name in ("TaskCreate", "TodoWrite") if name in tools} == offered


async def test_the_checklist_shows_five_rows_and_outlasts_compaction_and_resume(roost, model):
    roost.env["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
    model.will(
        reply(*(create(f"Step {name}", activeForm=f"Doing {name}") for name in "ABCDEFG")),
        reply(
            use("TaskUpdate", taskId="1", status="completed"),
            use("TaskUpdate", taskId="2", status="in_progress", addBlocks=["3"]),
            use("TaskUpdate", taskId="4", status="deleted"),
        ),
        say("Under way."),
        say("A summary."),
        say("Going on."),
    )
    async with roost.open("plan it") as me:
        await me.see("Under way.", "◐ Doing B", "☐ Step G", "1/6 done")
        assert "✓ Step A" not in me.screen and "☐ Step D" not in me.screen
        await me.idle()
        await me.press("ctrl+t")
        await me.stop_seeing("◐ Doing B")
        await me.ask("/compact")
        await me.see("summary in place")
        await me.idle()
        await me.ask("go on")
        await me.see("Going on.")
    assert "#3 [pending] Step C (after #2)" in model.last.text

    async with roost.open("-c") as me:
        await me.see("◐ Doing B")


def test_sessions_share_a_named_list(roost):
    roost.env |= {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1", "CLAUDE_CODE_TASK_LIST_ID": "../team"}
    roost.perform(reply(create("Write it", metadata={"a": 1, "b": 2})))
    _, got, missing = roost.perform(
        call("TaskUpdate", taskId="1", owner="me", subject="Rewrite it", metadata={"a": None}),
        call("TaskGet", taskId="1"),
        call("TaskGet", taskId="9"),
    )
    wanted = {"subject": "Rewrite it", "owner": "me", "metadata": {"b": 2}, "status": "pending"}
    assert wanted.items() <= json.loads(got["content"]).items() and missing["is_error"]
    assert (roost.paths.roost / "tasks/---team/tasks.json").exists()
