import asyncio
import json
import re

import pytest
from msgspec.structs import replace
from textual import events

from roost.app.config.errors import RoostError
from roost.app.protocol.topics.session_facts import PullLinked
from roost.app.protocol.topics.stored import Move
from tests.conversations.test_resuming import finished
from tests.kit import call, reply, say, text, use
from tests.kit.history import store_conversation


async def test_i_search_rename_and_resume_another_projects_conversation(talk, roost, model, home):
    finished(talk, "tell me of apples")
    here, roost.directory = roost.directory, home / "other"
    home.write("other/CLAUDE.md", "The other project's rule")
    finished(talk, "tell me of pears")
    roost.directory = here

    async with roost.open("-r") as me:
        await me.see("tell me of apples", "Answer to tell me of apples", "main · ")
        assert "pears" not in me.screen
        await me.press("ctrl+a")
        await me.see("tell me of pears")
        await me.type("pears")
        await me.press("ctrl+r")
        await me.be_asked("Rename")
        await me.type("orchard\n")
        await me.see("❯ orchard")
        await me.press("enter")
        await me.answer("Trust ~/other?", "y")
        await me.see("Answer to tell me of pears", "in ~/other")


async def test_a_pull_request_or_a_shared_name_narrows_the_list(talk, roost):
    async def link(session):
        session.record(PullLinked("https://github.com/a/b/pull/7"))

    for prompt in ("apples", "pears"):
        finished(talk, prompt, "-n", "fruit")
    linked = talk()
    linked.ask("the change")
    roost.in_engine(link(linked.driver.session))
    linked.close()

    async with roost.open("--from-pr", "7") as me:
        await me.see("❯ the change")
        assert "fruit" not in me.screen
    async with roost.open("-r", "fruit") as me:
        await me.see("❯ fruit", "Answer to pears")
        await me.press("down", "enter")
        await me.see("Answer to apples")
        await me.ask("/resume fruit")
        await me.see("2 conversations match")


async def test_i_branch_clear_and_come_back_without_leaving_my_worktree(roost, model, repo):
    repo.commit(a="a")
    model.will(say("One."), say("Two."), call("Bash", command="pwd"), say("Three."))
    async with roost.open("-w", "job", "-n", "mine", "--model", "sonnet", "apples") as me:
        await me.see("One.")
        await me.idle()
        original = me.app.session.id
        await me.ask("/branch idea")
        await me.see("This is the copy", f"/resume {original}")
        await me.ask("pears")
        await me.see("Two.")
        await me.idle()
        await me.ask("/clear")
        await me.see("This is a new conversation", "sonnet")
        assert me.app.session.status.name == "idea"
        await me.ask("plums")
        await me.see("Three.")
        await me.idle()
        assert (
            "pears" not in model.last.text and "worktrees/job" in model.last.results[0]["content"]
        )

        await me.ask("/resume mine")
        await me.see("One.")
        await me.until(lambda: [row.session for row in [*roost.host.fleet.roster]] == [original])
        assert "Two." not in me.screen and list(roost.host.drivers) == [original]


async def test_what_i_type_right_after_clear_goes_to_the_new_conversation(roost, model):
    model.will(say("One."), say("Two."))
    async with roost.open("apples") as me:
        await me.see("One.")
        await me.idle()
        await me.type("later")
        await me.press("ctrl+s")
        await me.type("/clear\npears\npl")
        await me.see("Two.")
        await me.type("ums")
        await me.until(lambda: me.prompt.text == "plums")
        assert me.prompt.composer.stashed[0] == "later"
    assert "pears" in model.last.text and "apples" not in model.last.text


async def test_no_key_is_lost_or_moved_while_conversations_change_places(roost, model):
    model.will(say("One."))
    async with roost.open("apples") as me:
        await me.see("One.")
        await me.idle()
        await me.type("/branch\n")
        typed = ""
        while "This is the copy" not in me.screen:
            me.app.post_message(events.Key(key := str(len(typed) % 10), key))
            typed += key
            await asyncio.sleep(0)
        await me.until(lambda: me.prompt.text == typed)


async def test_a_prompt_behind_a_queued_clear_waits_for_it(roost, model):
    slow = reply(text("Looking."), use("Glob", pattern="*"), hold_at="tool_use")
    model.will(slow, say("One."), say("Two."))
    async with roost.open("apples") as me:
        await me.see("Looking.")
        await me.type("/clear\npears\n")
        await me.see("queued: /clear", "queued: pears")
        slow.release()
        await me.see("Two.")
    assert "pears" in model.last.text and "apples" not in model.last.text


async def test_my_paste_my_cursor_and_my_vim_mode_move_along(roost, model, home):
    roost.env["CLAUDE_CODE_SKIP_PROMPT_HISTORY"] = "1"
    home.write(".claude/settings.json", json.dumps({"editorMode": "vim"}))
    model.will(slow := say("Looking. One.", hold_at="One."), say("Two."))
    async with roost.open("apples") as me:
        await me.see("Looking.")
        await me.type("/clear\nskip read ")
        await me.paste("a\nb\nc\nd")
        await me.press("escape", "0")
        slow.release()
        await me.see("This is a new conversation", "NORMAL")
        await me.type("dw\n")
        await me.see("Two.")
    assert model.last.text.endswith("\nread a\nb\nc\nd")


async def test_a_prompt_passes_none_that_came_along_with_it(roost, model):
    first, second = (say(f"Looking. {word}.", hold_at=word) for word in ("One", "Two"))
    model.will(first, second, say("Compared."))
    async with roost.open("apples") as me:
        await me.see("Looking.")
        await me.type("/clear\nfigs\n!true\npears\n")
        first.release()
        await me.see("This is a new conversation", "Looking.")
        await me.type("plums\n")
        await me.see("queued: plums")
        assert me.prompt.composer.queue == ["!true", "pears", "plums"]


async def test_a_prompt_does_not_pass_one_that_a_hook_is_slow_to_check(roost, model, home):
    hook = {"type": "command", "command": "if grep -q pears; then sleep 0.3; fi"}
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}}
    home.write(".claude/settings.json", json.dumps(settings))
    model.will(say("Looking. One.", hold_at="One."))
    async with roost.open("apples") as me:
        await me.see("Looking.")
        await me.type("pears\nplums\n")
        await me.see("queued: pears", "queued: plums")
        assert me.prompt.composer.queue == ["pears", "plums"]


async def test_a_prompt_behind_a_move_that_fails_comes_back_unsent(roost, model):
    model.will(slow := say("Looking. One.", hold_at="One."))
    async with roost.open("apples") as me:
        await me.see("Looking.")
        await me.type("/cd nowhere\nremove the build\n")
        await me.see("queued: remove the build")
        slow.release()
        await me.see("There is no folder")
        assert me.prompt.text == "/cd nowhere\nremove the build"
    assert "remove the build" not in model.last.text


async def test_a_queued_clear_leaves_me_typing_in_the_list(roost, model):
    model.will(slow := say("Looking. One.", hold_at="One."), say("Two."))
    async with roost.open("apples") as me:
        await me.see("Looking.")
        await me.type("/clear\npears\n")
        await me.press("left")
        await me.see("Describe a new task")
        await me.type("pl")
        slow.release()
        await me.see("Two.")
        await me.type("ums")
        await me.see("> plums")
        assert me.app.main.deck.slot == "list"
        await me.press("ctrl+u", "escape")
        await me.until(lambda: me.app.main.deck.slot == "main")
        await me.see("This is a new conversation")
    assert "pears" in model.last.text and "apples" not in model.last.text


async def test_i_move_a_conversation_to_another_project(roost, model, home):
    home.write("other/CLAUDE.md", "The other project's rule")
    model.will(say("One."), call("Bash", command="pwd"), say("Two."))
    async with roost.open("apples") as me:
        await me.see("One.")
        await me.idle()
        await me.ask("/cd ../other")
        await me.answer("Trust ~/other?", "y")
        await me.see("Now in ~/other", "One.")
        await me.ask("pears")
        await me.see("Two.")
    assert "other project's rule" in model.last.text and "apples" in model.last.text
    assert model.last.results[0]["content"].strip() == str(home / "other")
    assert [log.parent for log in roost.logs] == [roost.paths.sessions_of(home / "other")]


async def test_a_long_cold_conversation_offers_a_summary(roost, model, home):
    session = store_conversation(roost, messages=1000)
    (log,) = roost.logs
    log.write_text(re.sub(r'"time":[\d.]+', '"time":1000', log.read_text()))
    model.will(say("THE NOTES"), say("Went on."))
    async with roost.open("-r", session, "go on") as me:
        await me.answer("This is a long conversation", "1")
        await me.see("Went on.")
    assert "THE NOTES" in model.last.text and len(json.dumps(model.last.body["messages"])) < 20_000


def test_cd_rules_say_where_a_conversation_may_move(talk, home):
    rules = {"allow": ["Cd(~/code/*)", "Cd(**/docs)"], "deny": ["Cd(~/code/secret/**)"]}
    home.write(".roost/settings.json", {"permissions": rules})
    me = talk()
    for place, complaint in (("code/secret", "forbids"), ("code/app/src", "No Cd rule allows")):
        with pytest.raises(RoostError, match=complaint):
            me.do(Move, replace(me.launched, directory=str(home / place)))
    for place in ("code/app", "a/b/docs"):
        assert talk().do(Move, replace(me.launched, directory=str(home / place)))
