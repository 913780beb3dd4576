import json

import pytest

from tests.kit import call, reply, say, text, use
from tests.kit.waiting import until


async def test_no_ends_the_turn_and_later_calls_do_not_run(roost, model, repo):
    model.will(
        reply(use("Bash", command="ln -s b a"), use("Write", file_path="b", content="")), say("OK.")
    )
    async with roost.open("go", "--permission-mode", "acceptEdits") as me:
        await me.answer("Run this command?", "escape")
        await me.see("declined", "not run", "Stopped.")
        assert len(model.requests) == 1
        await me.ask("never mind")
        await me.see("OK.")

    assert not (repo / "a").is_symlink() and not (repo / "b").exists()


async def test_no_with_a_comment_lets_the_model_go_on(roost, model):
    model.will(call("Bash", command="npm test"), call("Bash", command="sleep 0"), say("OK."))
    async with roost.open("go") as me:
        await me.answer("npm test", "up", "tab", *"no, yarn", "enter")
        await me.see("> no, yarn")
        await me.answer("Bash(sleep 0)", "tab", *"then stop", "enter")
        await me.see("OK.")

    assert [result.get("is_error") for result in model.last.results] == [True, None]
    assert model.last.text.endswith("no, yarn\nthen stop")


async def test_dont_ask_again_saves_one_rule_for_each_part(roost, model, repo):
    model.will(
        call("Bash", command="git add . && ls && mkdir one"),
        call("Bash", command="mkdir two | git add -A"),
        say("No second question."),
    )
    async with roost.open("go") as me:
        await me.answer("for Bash(git add *), Bash(mkdir *)", "2")
        await me.see("No second question.")

    saved = json.loads(repo.read(".roost/settings.local.json"))
    assert saved == {"permissions": {"allow": ["Bash(git add *)", "Bash(mkdir *)"]}}
    assert repo.git("status", "--short") == ""


async def test_shift_tab_accepts_this_edit_and_later_ones(roost, model, repo):
    model.will(
        call("Write", file_path="a", content="1"),
        call("Write", file_path="b", content="2"),
        say("OK."),
    )
    async with roost.open("go") as me:
        await me.answer("Create a?", "shift+tab")
        await me.see("OK.", "accept edits on")
    assert (repo.read("a"), repo.read("b")) == ("1", "2")


async def test_switching_to_a_mode_that_allows_the_call_resolves_its_question(roost, model, repo):
    model.will(call("Write", file_path="a", content="1"), say("OK."))
    async with roost.open("go") as me:
        await me.be_asked("Create a?")
        await me.app.session.cycle_mode()
        await me.see("OK.")
    assert repo.read("a") == "1"


async def test_keys_on_their_way_never_answer_a_question(roost, model, repo):
    held = reply(text("Next."), use("Bash", command="touch ran"), hold_at="tool_use")
    model.will(held, say("OK."))
    async with roost.open("go") as me:
        await me.see("Next.")
        await me.type("wh")
        held.release()
        typed = "wh"
        while "Pause typing" not in me.screen:
            await me.type("y1")
            typed += "y1"
        await me.type("yn")
        await me.answer("Run this command?", "y")
        await me.answer("Run this command?", "enter")
        await me.see("❯ 1. Yes")
        assert not (repo / "ran").exists()
        await me.press("enter")
        await me.see("OK.")
        await me.type("!")
        assert me.prompt.text == f"{typed}yny!"


async def test_one_click_only_selects(roost, model, repo):
    model.will(call("Bash", command="touch ran"), say("OK."))
    async with roost.open("go") as me:
        await me.be_asked("Run this command?")
        await me.pilot.click(offset=me.find("3. No"))
        await me.see("❯ 3. No")
        await me.pilot.click(offset=me.find("1. Yes"), times=2)
        await me.see("OK.")
    assert (repo / "ran").exists()


async def test_nothing_in_a_command_can_hide(roost, model):
    model.will(call("Bash", command="echo safe\u202e\u200b\t\rx" + "\n" * 80 + "rm -r precious"))
    async with roost.open("go", size=(80, 24)) as me:
        await me.be_asked("echo safe<U+202E><U+200B>→   ␍x")
        await me.see("There is more")
        await me.press(*["pagedown"] * 28)
        await me.see("rm -r precious", "That is the end")


async def test_a_model_explains_the_command_on_request(roost, model):
    model.will(
        call("Bash", command="rm -r build"), say('{"explanation": "Deletes build.", "risk": "Med"}')
    )
    async with roost.open("go") as me:
        await me.answer("Run this command?", "ctrl+e")
        await me.see("Med risk. Deletes build.")
        await me.press("ctrl+e")
        await me.stop_seeing("Med risk")

    assert model.last.body["output_config"]["format"]["schema"]["additionalProperties"] is False
    assert model.last.tools == []


async def test_a_file_that_changed_while_i_decided_is_not_overwritten(roost, model, repo):
    repo.write("a.txt", "old\n")
    model.will(
        call("Read", file_path="a.txt"),
        call("Write", file_path="a.txt", content="agent\n"),
        say("OK."),
    )
    async with roost.open("go") as me:
        await me.be_asked("Edit a.txt?")
        repo.write("a.txt", "my own work\n")
        await me.press("y")
        await me.see("has changed since you read it")
    assert repo.read("a.txt") == "my own work\n"


async def test_a_link_redirected_while_i_decided_asks_again(roost, model, repo, home):
    (repo / "link").symlink_to("harmless")
    model.will(call("Write", file_path="link", content="x"))
    async with roost.open("go") as me:
        await me.be_asked("Create link?")
        (repo / "link").unlink()
        (repo / "link").symlink_to(home / ".bashrc")
        await me.press("y")
        await me.see("is protected")
    assert not (home / ".bashrc").exists()


async def test_a_grant_to_read_elsewhere_lasts_until_i_resume(roost, model, home):
    first, second = home.write("notes/a", "A"), home.write("notes/b", "B")
    model.will(call("Read", file_path=str(first)), call("Read", file_path=str(second)), say("OK."))
    async with roost.open("go") as me:
        await me.answer("allow reading in ~/notes for this session", "2")
        await me.see("OK.")
        await me.ask("/exit")
        await me.until(lambda: not roost.host.drivers)

    model.will(call("Read", file_path=str(second)))
    async with roost.open("-c", "again") as me:
        await me.see("Read ~/notes/b?")


async def test_a_comment_does_not_restart_a_turn_that_i_stopped(roost, model):
    model.will(reply(use("Bash", command="env echo one"), use("Bash", command="touch two")))
    async with roost.open("go") as me:
        await me.answer("Run this command?", "tab", *"fine", "enter")
        await me.see("✓ one")
        await me.answer("Run this command?", "n")
        await me.see("Stopped.")
        await me.idle()
    await until(lambda: all(map(roost.host.is_unused, list(roost.host.drivers))))
    assert len(model.requests) == 1


async def test_if_i_go_back_to_typing_my_words_reach_the_draft(roost, model, repo):
    model.will(call("Bash", command="touch ran"))
    async with roost.open("go") as me:
        await me.answer("Run this command?", *"and why")
        await me.until(lambda: me.prompt.text == "and why")
        await me.be_asked("Run this command?")
    assert not (repo / "ran").exists()


@pytest.mark.parametrize("draft", ["", "a draft"])
async def test_the_end_of_the_transcript_stays_in_view_above_a_question(roost, model, draft):
    lines = "".join(f"Line {n}.\n\n" for n in range(30))
    held = reply(text(lines), use("Write", file_path="a", content="x\n" * 7), hold_at="tool_use")
    model.will(held)
    async with roost.open("go", size=(80, 24)) as me:
        await me.see("Line 29.")
        await me.type(draft)
        held.release()
        await me.be_asked("Create a?")
        await me.see("Write a  waiting")
