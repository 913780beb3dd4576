"""What reaches the model: pastes, images, mentions, `!` commands and the queue."""

import json
import os

from PIL import Image

from tests.kit import call, fail, is_alive, reply, say, text, use


def sent(request):
    """The blocks of the last message."""
    return request.body["messages"][-1]["content"]


def words(request):
    return "\n".join(block.get("text", "") for block in sent(request))


async def test_a_long_paste_is_one_unit_that_i_can_open_and_that_arrives_whole(roost, model):
    model.will(say("First."), say("Second."))
    pasted = "".join(f"\tline {n} \x1b[1m\n" for n in range(500))
    async with roost.open() as me:
        await me.ready()
        await me.paste(pasted.replace("\n", "\r"))
        await me.see("[Pasted text #1 +500 lines]")
        await me.press("left", "<", "end", ">", "left", "backspace")
        assert me.prompt.text == "<>"
        await me.press("ctrl+underscore", "enter")
        await me.see("First.", "more lines")
        assert model.last.text.endswith(f"<{pasted}>")

        await me.press("up", "left", "tab", "!", "enter")
        await me.see("Second.")
    assert model.last.text.endswith(f"<{pasted}!>")


async def test_an_expired_paste_is_named_and_never_sent(roost, model, home):
    model.will(say("OK."))
    async with roost.open() as me:
        await me.ready()
        await me.paste("one\ntwo\nthree")
    os.utime(*roost.paths.paste_cache.iterdir(), (0, 0))
    home.write(".roost/settings.json", {"cleanupPeriodDays": 30})
    async with roost.open() as me:
        await me.ask("")
        await me.see("Not sent: [Pasted text #1 +2 lines] is no longer stored.")
        await me.ask("the rest")
        await me.see("Sent without [Pasted text #1", "OK.")
    assert sent(model.last)[-1]["text"] == "the rest"


async def test_a_folded_paste_cannot_start_a_command(roost, model, repo):
    model.will(say("OK."))
    async with roost.open() as me:
        await me.ready()
        await me.type("x")
        await me.paste("!touch ran\n\n\n\nmore")
        await me.press("home", "delete", "enter")
        await me.see("OK.")
    assert not (repo / "ran").exists()


async def test_a_dropped_image_reaches_the_model_and_a_refusal_costs_only_it(roost, model, home):
    Image.new("RGB", (30, 20), "red").save(home / "my shot.png")
    refusal = fail(400, message="messages.0.content.3.image.source: Could not process image")
    model.will(refusal, say("No picture."))
    async with roost.open() as me:
        await me.ready()
        await me.paste(str(home / "my shot.png").replace(" ", "\\ ") + " ")
        (home / "my shot.png").unlink()
        await me.ask(" what colour?")
        await me.see("> [Image #1] what colour?", "Image #1  ✓ 30×20", "No picture.")
    images = [[b for b in sent(each) if b["type"] == "image"] for each in model.requests]
    assert [len(each) for each in images] == [1, 0]
    assert images[0][0]["source"]["media_type"] == "image/png"


def test_mentions_attach_files_lines_folders_and_their_instructions(roost, model, repo, home):
    repo.write("src/app.py", "".join(f"line {n}\n" for n in range(1, 21)))
    repo.write("src/CLAUDE.md", "Indent with tabs.")
    repo.write("my notes.txt", "the notes\n")
    repo.write("secret.env", "hunter2")
    home.write("diary.txt", "dear diary")
    model.will(
        call("Edit", file_path="my notes.txt", old_string="the", new_string="my"), say("OK.")
    )
    prompt = '@src/app.py#L5-6, (@"my notes.txt") @src/ @secret.env @~/diary.txt'
    prompt += " @agent-Explore @nobody a@src"
    roost.run("-p", prompt, "--allowedTools", "Edit", "--disallowedTools", "Read(secret.env)")

    told = words(model.requests[0])
    for expected in ("5\tline 5\n6\tline 6", "1\tthe notes", "CLAUDE.md\napp.py", "with tabs"):
        assert expected in told
    assert "Explore subagent" in told
    assert "secret.env was not attached" in told and "~/diary.txt was not attached" in told
    assert not any(hidden in told for hidden in ("line 7", "hunter2", "dear diary"))
    assert repo.read("my notes.txt") == "my notes\n", "A mentioned file counts as read."


async def test_a_shell_command_runs_unasked_and_the_model_hears_of_it(roost, model, repo, home):
    model.will(say("It said 42."), say("You stopped it."))
    async with roost.open("--disallowedTools", "Bash") as me:
        await me.ready()
        await me.type("!")
        await me.see("! Run a shell command")
        await me.press("escape")
        await me.see("> Describe a task")
        await me.ask("!touch made; echo $((6*7))")
        await me.see("│ 42", "It said 42.")
        assert (repo / "made").exists() and "<output>\n42\n" in words(model.last)

        home.write(".roost/settings.json", {"respondToBashCommands": False})
        await me.ask("!echo quiet-$?")
        await me.see("│ quiet-0")
        await me.ask("!echo $$ > pid; echo begun-$?; sleep 600")
        await me.see("│ begun-0")
        await me.press("escape")
        await me.until(lambda: not is_alive(repo.read("pid")))
        await me.idle()
        assert len(model.requests) == 1

        await me.type("!tou")
        await me.press("tab")
        assert me.prompt.text == "!touch made; echo $((6*7))"
        await me.press("ctrl+u", "ctrl+u")
        await me.ask("what happened?")
        await me.see("You stopped it.")
    assert "quiet-0" in words(model.last) and "begun-0" in words(model.last)


async def test_ctrl_b_leaves_my_command_running(roost, model, repo):
    model.will(say("It is serving."))
    async with roost.open() as me:
        await me.ask("!echo $$ > pid; echo begun-$?; sleep 600")
        await me.see("│ begun-0")
        await me.press("ctrl+b")
        await me.see("It is serving.", "1 task")
        assert is_alive(repo.read("pid"))


async def test_up_takes_the_queue_back_and_commands_wait_their_turn(roost, model, repo):
    slow = reply(text("Looking."), use("Glob", pattern="*"), hold_at="tool_use")
    model.will(slow, say("Found it."), say("Saw one."), say("Saw two."))
    async with roost.open("first") as me:
        await me.see("Looking.")
        for entry in ("second", "!echo one >> log", "third", "/compact"):
            await me.ask(entry)
            await me.see(f"queued: {entry}")
        await me.ask("!echo two >> log")
        await me.see("and 2 more")
        await me.type("draft")
        await me.press("up")
        await me.until(lambda: me.prompt.text == "second\nthird\n/compact\ndraft")
        await me.stop_seeing("queued: second")
        assert not (repo / "log").exists()
        slow.release()
        await me.see("Found it.", "Saw one.", "Saw two.")
    assert repo.read("log") == "one\ntwo\n"
    assert "second" not in json.dumps(model.last.body["messages"][1:])


async def test_tab_takes_a_suggestion_which_only_a_warm_cache_buys(roost, model):
    warm = {"input_tokens": 10, "cache_read_input_tokens": 9_000, "output_tokens": 5}
    model.will(say("Cold."), say("Warm.", usage=warm), say("run the tests"))
    async with roost.open("one") as me:
        await me.see("Cold.")
        await me.idle()
        await me.ask("two")
        await me.see("Warm.", "> run the tests")
        assert me.prompt.text == ""
        await me.press("tab")
        assert me.prompt.text == "run the tests"
    assert len(model.requests) == 3
