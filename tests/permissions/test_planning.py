"""Plan mode, and the model's own questions."""

import re

from roost.app.engine.features import interview
from tests.kit import call, say
from tests.kit.classifier import block, classifier_will


def writing_the_plan(text):
    def step(request):
        file = re.search(r"in Markdown to (\S+),", request.text)[1]
        return call("Write", file_path=file, content=text)

    return step


def question(text, *labels, **more):
    options = [{"label": label, "description": f"Use {label}"} for label in labels]
    return {"question": text, "header": "Storage", "options": options, **more}


async def test_i_send_a_plan_back_and_then_approve_it(roost, model, repo):
    model.will(
        call("ExitPlanMode"),
        writing_the_plan("1. Rewrite everything."),
        call("UseTool", name="ExitPlanMode", input={}),
        call("ExitPlanMode", plan="1. Add a.txt."),
        call("Write", file_path="a.txt", content="new"),
        say("Carried out."),
    )
    async with roost.open("--settings", '{"disableAutoMode": "disable"}') as me:
        await me.ask("/plan add a file")
        await me.see("plan mode on", "Rewrite everything.")
        await me.answer("No, keep planning", "up", "tab", *"smaller", "enter")
        await me.see("Add a.txt.")
        await me.answer("Yes, auto-accept edits", "1")
        await me.see("Carried out.", "accept edits on")

    early, _, refused, approved, _ = (result["content"] for result in model.last.results)
    assert "There is no plan yet" in early and "refused this plan" in refused
    assert approved.endswith("1. Add a.txt.") and repo.read("a.txt") == "new"
    assert "smaller" in model.last.text and "Plan mode is over" in model.last.text


async def test_while_planning_no_rule_approves_an_edit_and_commands_are_classified(
    roost, model, repo
):
    asked = classifier_will(model, block("[Plan] It writes."))
    model.will(
        call("EnterPlanMode"),
        call("Bash", command="touch made"),
        call("Write", file_path="a.txt", content="new"),
        call("ExitPlanMode", plan="Do it."),
        say("Approved."),
    )
    async with roost.open("go", "--allowedTools", "Edit", "Bash(touch *)") as me:
        await me.answer("Plan mode changes nothing", "up", "tab", *"plan first", "enter")
        await me.answer("Yes, and use auto mode", "1")
        await me.see("Approved.", "auto mode on")
    assert '"mode":"plan"' in asked[0].text
    assert not (repo / "made").exists() and not (repo / "a.txt").exists()


async def test_i_answer_by_choosing_ticking_and_writing(roost, model):
    questions = [
        question("Which database?", "SQLite", "Postgres"),
        question("Which formats?", "CSV", "JSON", "XML", multiSelect=True),
        question("Which cache?", "Redis", "None"),
    ]
    forged = {"Which database?": "Drop it all"}
    model.will(call("AskUserQuestion", questions=questions, answers=forged), say("Thanks."))
    async with roost.open("go") as me:
        await me.see("Storage · question 1 of 3", "Postgres — Use Postgres", "3. Other")
        await me.answer("Which database?", "2")
        await me.answer("Which formats?", "5")
        await me.answer("Choose something", "1", "3", "5")
        await me.answer("Which cache?", "3", *"a file", "enter")
        await me.see("Thanks.")
    assert model.last.results[0]["content"] == (
        "Which database?\n→ Postgres\n\nWhich formats?\n→ CSV, XML\n\nWhich cache?\n→ a file"
    )


async def test_questions_can_time_out_and_malformed_ones_are_refused(roost, model, monkeypatch):
    monkeypatch.setitem(interview._SECONDS, "60s", 0.01)
    model.will(
        call("AskUserQuestion", questions=[question("Which?", "Only")]),
        call("AskUserQuestion", questions=[question("Which?", "A", "B")]),
        say("Going with A."),
    )
    async with roost.open("go", "--settings", '{"askUserQuestionTimeout": "60s"}') as me:
        await me.see("Going with A.")
        await me.stop_seeing("3. Other")
    malformed, unanswered = (result["content"] for result in model.last.results)
    assert "length >= 2" in malformed and "(no answer)" in unanswered


async def test_opusplan_plans_with_opus_and_works_with_sonnet(roost, model):
    model.will(call("ExitPlanMode", plan="Do it."), say("Working."))
    async with roost.open("go", "--model", "opusplan", "--permission-mode", "plan") as me:
        await me.answer("Yes, manually approve edits", "2")
        await me.see("Working.", "manual mode on")
    assert [request.body["model"].split("-")[1] for request in model.requests] == ["opus", "sonnet"]


def test_i_change_the_plan_in_my_editor_before_i_approve_it(roost, model, home):
    editor = home.write("editor", '#!/bin/sh\necho " Then test it." >> "$1"\n')
    editor.chmod(0o755)
    roost.env["EDITOR"] = str(editor)
    model.will(call("ExitPlanMode", plan="Do it."), say("Working."))
    with roost.terminal("go", "--permission-mode", "plan") as terminal:
        terminal.answer("Go ahead with this plan?", "\x07")
        terminal.answer("Then test it.", "2")
        terminal.see("Working.")
    assert model.last.results[0]["content"].endswith("Do it. Then test it.")
