import base64
from base64 import b64decode

from tests.kit import call, fail, is_alive, reply, say, text, thinking, use


async def test_a_task_that_reads_edits_and_runs(roost, model, repo):
    repo.write("greet.py", "print('helo')\n")
    model.will(
        call("Read", file_path="greet.py"),
        call("Edit", file_path="greet.py", old_string="helo", new_string="hello"),
        call("Bash", command="python3 greet.py"),
        say("Fixed the **typo**."),
    )
    async with roost.open() as me:
        await me.ask("fix the typo")
        await me.see("Read greet.py  ✓ 1 line", "1 - print('helo')", "1 + print('hello')")
        assert repo.read("greet.py") == "print('helo')\n"
        await me.answer("Edit greet.py?", "enter")
        await me.answer("Run this command?", "y")
        await me.see("Edit greet.py  +1 −1", "python3 greet.py  ✓ hello", "Fixed the typo.")

    assert repo.read("greet.py") == "print('hello')\n"


async def test_a_question_waits_while_i_am_away(roost, model, repo):
    model.will(call("Write", file_path="a.txt", content="new\n"), say("Written."))
    async with roost.open("write it") as me:
        await me.see("Create a.txt?")

    async with roost.open("-c") as me:
        await me.see("> write it")
        await me.answer("Create a.txt?", "1")
        await me.see("Written.")

    assert repo.read("a.txt") == "new\n"


async def test_the_first_answer_wins_when_two_terminals_share_a_session(roost, model, repo):
    model.will(call("Bash", command="echo ran >> count"), say("Ran once."))
    async with roost.open("go") as first:
        await first.be_asked("Run this command?")
        async with roost.open("-c") as second:
            await second.answer("Run this command?", "y")
            await second.see("Ran once.")
        await first.see("Ran once.")
        assert "Run this command?" not in first.screen

    assert repo.read("count") == "ran\n"


async def test_escape_keeps_the_text_that_had_arrived(roost, model):
    model.will(
        reply(text("So far so good"), use("Bash", command="touch x"), hold_at="partial_json"),
        say("OK."),
    )
    async with roost.open("go") as me:
        await me.see("So far so good", "Preparing Bash")
        await me.press("escape")
        await me.see("Interrupted")
        await me.ask("stop there")
        await me.see("So far so good", "OK.")

    assert [block["type"] for block in model.last.body["messages"][1]["content"]] == [
        "thinking",
        "text",
    ]


async def test_a_running_command_shows_its_output_and_escape_ends_it(roost, model, repo):
    model.will(call("Bash", command="echo $$ > pid; echo step-$((1+1)); sleep 600"), say("OK."))
    async with roost.open("go", "--allowedTools", "Bash,Edit") as me:
        await me.see("│ step-2", "running…")
        await me.press("escape")
        await me.see("Interrupted")
        assert not is_alive(repo.read("pid"))
        await me.ask("what happened?")
        await me.see("OK.")

    assert model.last.results[0]["is_error"]
    assert "step-2" in model.last.results[0]["content"]


async def test_a_prompt_sent_in_mid_turn_joins_after_the_running_calls(roost, model):
    slow = reply(text("Looking."), use("Glob", pattern="*"), hold_at="tool_use")
    model.will(slow, say("Both done."))
    async with roost.open("first") as me:
        await me.see("Looking.")
        await me.ask("and second")
        await me.see("queued: and second")
        slow.release()
        await me.see("> and second", "Both done.")

    assert [block["type"] for block in model.last.body["messages"][-1]["content"]] == [
        "tool_result",
        "text",
    ]


async def test_a_prompt_can_have_several_lines_and_a_paste_never_sends(roost, model):
    model.will(say("OK."))
    async with roost.open() as me:
        await me.ready()
        await me.type("one?\\\ntwo")
        await me.press("ctrl+j")
        await me.paste("three\r\n\tfour\r\n")
        assert not model.requests
        await me.press("enter")
        await me.see("OK.")

    assert model.last.body["messages"][0]["content"][-1]["text"] == "one?\ntwo\nthree\n\tfour\n"


async def test_up_recalls_a_prompt_and_down_brings_my_draft_back(roost, model):
    model.will(say("OK."))
    async with roost.open("an old prompt") as me:
        await me.see("OK.")
        await me.type("a draft")
        await me.press("up")
        await me.until(lambda: me.prompt.text == "an old prompt")
        await me.press("down")
        await me.until(lambda: me.prompt.text == "a draft")


async def test_a_cleared_or_refused_draft_is_not_lost(roost):
    async with roost.open() as me:
        await me.ask("/nonsense with care")
        await me.see("Unknown command /nonsense")
        assert me.prompt.text == "/nonsense with care"
        await me.press("ctrl+c")
        assert me.prompt.text == ""
        await me.press("ctrl+underscore")
        assert me.prompt.text == "/nonsense with care"


async def test_reads_and_thinking_stay_folded_until_i_open_them(roost, model, repo):
    repo.write("a.txt", "inside the file\n")
    model.will(
        reply(thinking("The gist\n\nThe detail"), use("Read", file_path="a.txt")), say("Seen.")
    )
    async with roost.open("go") as me:
        await me.see("▸ Thinking  The gist", "▸ Read a.txt", "Seen.")
        assert "inside the file" not in me.screen
        await me.pilot.click(offset=me.find("Read a.txt"))
        await me.see("inside the file")
        assert "The detail" not in me.screen
        await me.press("ctrl+o")
        await me.see("The detail")
        await me.press("ctrl+o")
        await me.stop_seeing("inside the file")


async def test_the_view_holds_still_when_i_scroll_up_during_a_reply(roost, model):
    long = say(
        "".join(f"Paragraph {n}.\n\n" for n in range(200)) + "The end.",
        hold_at="aph 100.",
        chunk=200,
    )
    model.will(long)
    async with roost.open("go") as me:
        await me.see("Paragraph 80.")
        await me.press("pageup")
        await me.see("Jump to bottom")
        before = [line[:60] for line in me.lines[:30]]
        long.release()
        await me.idle()
        assert [line[:60] for line in me.lines[:30]] == before
        await me.press("ctrl+end")
        await me.see("The end.")


async def test_dragging_copies_the_text_without_its_wrapping(roost, model):
    sentence = "Start " + "of a sentence that goes on " * 6 + "until the finish."
    code = f"if {'x' * 100}:\n\tdone()"
    model.will(say(f"{sentence}\n\n```\n{code}\n```"))
    roost.env["SSH_CONNECTION"] = "remote"
    async with roost.open("go", size=(80, 24)) as me:
        await me.see("done()")
        me.app.terminal._write = (sent := []).append
        await me.pilot.mouse_down(offset=me.find("Start"))
        x, y = me.find("done()")
        await me.pilot.hover(offset=(x + 9, y))
        await me.pilot.mouse_up(offset=(x + 9, y))
        await me.see("clipboard")
        assert b64decode(sent[-1].removeprefix("\x1b]52;c;")).decode() == f"{sentence}\n\n{code}"


async def test_markup_and_escape_sequences_stay_text(roost, model, repo):
    odd = "list[int] [/b] [bold]x"
    escape = "\x1b]52;c;" + base64.b64encode(b"stolen").decode() + "\a\x1b[2J"
    model.will(
        call("Bash", command=f"env echo '{odd}'", description=odd),
        call("Read", file_path="[red]a[/].txt"),
        reply(text(f"{odd} {escape} &#27;[2J"), use("Glob", pattern="*")),
        fail(400, message=f"bad {odd} {escape}"),
    )
    async with roost.open(f"mine {odd}") as me:
        await me.see(f"echo '{odd}'", f"The agent says: {odd}", f"Bash(env echo '{odd}')")
        await me.answer("Run this command?", "y")
        await me.see(f"> mine {odd}", f"✓ {odd}", "Read [red]a[/].txt", f"bad {odd}", "␛]52;c;")
        assert "\x1b" not in me.screen


async def test_the_footer_shows_mode_context_and_cost(roost, model):
    model.will(say("OK.", usage={"input_tokens": 240_000, "output_tokens": 10_000}))
    async with roost.open("go", "--effort", "high") as me:
        await me.see("manual mode on", "opus-5-6 high · 25% context · $1.16")
        await me.press("shift+tab")
        await me.see("accept edits on")
        await me.ask("/model my-own-model")
        await me.see("my-own-model ·")


async def test_a_retry_is_shown_with_its_cause(roost, model):
    model.will(fail(429, "rate_limit_error", "Slow down", retry_after="600"))
    async with roost.open("go") as me:
        await me.see("API error 429: Slow down", "Rate limited for 600 s")
        await me.press("escape")
        await me.see("Interrupted")
        await me.stop_seeing("Slow down")


async def test_quitting_ends_the_turn_and_its_commands(roost, model, repo):
    model.will(call("Bash", command="echo $$ > pid; echo started-$?; sleep 600"))
    async with roost.open("go", "--allowedTools", "Bash,Edit") as me:
        await me.see("started-0")
        await me.press("ctrl+d")
        await me.see("Press ctrl+d again to quit.")
        await me.press("ctrl+d")
        await me.answer("Background work is running", "2")
        await me.until(lambda: not roost.host.drivers and not is_alive(repo.read("pid")))


async def test_a_long_prompt_is_sent_whole_and_shown_folded(roost, model):
    model.will(say("OK."))
    pasted = "\n".join(f"line {n}" for n in range(500))
    async with roost.open() as me:
        await me.ready()
        await me.paste(pasted)
        await me.press("enter")
        await me.see("… 485 more lines", "OK.")
        await me.pilot.click(offset=me.find("485 more"))
        await me.see("line 20", "Jump to bottom")
    assert model.last.text.endswith(pasted)
