from roost.app.config.settings import Settings
from roost.app.config.trust import Trust
from roost.widgets.wheel import Wheel
from tests.kit.script import call, reply, say, use


def three_commands():
    return reply(*(use("Bash", command=f"echo out-$(({n}00 + 1)); echo end") for n in (1, 2, 3)))


async def test_the_viewer_unfolds_searches_and_leaves_my_draft_alone(roost, model):
    filler = "\n\n".join(f"Paragraph {n}." for n in range(40))
    model.will(
        three_commands(), say(f"A Needle.\n\n{filler}"), say(f"{filler}\n\nA second needle.")
    )
    async with roost.open("first question", "--allowedTools", "Bash", size=(100, 24)) as me:
        await me.see("Paragraph 39.")
        await me.idle()
        await me.ask("second question")
        await me.see("A second needle.")
        await me.idle()
        await me.press("ctrl+home")
        await me.see("Ran 3 shell commands", "Jump to bottom")
        await me.type("my draft")

        await me.press("ctrl+o")
        await me.see("out-101", "Transcript")
        await me.type("/NEEDLE\n")
        await me.see("A Needle.", "2 matches")
        await me.press("n")
        await me.see("A second needle.", "· opus-5-6")
        await me.press("n")
        await me.see("A Needle.")
        await me.press("}")
        await me.see("> second question")
        await me.press("{")
        await me.see("> first question")
        await me.type("/nothing here")
        await me.see("no match")
        await me.press("escape", "G")
        await me.see("A second needle.")

        await me.type("q!")
        await me.stop_seeing("Transcript")
        assert me.prompt.text == "my draft!"


async def test_scrolled_up_i_am_told_what_i_have_missed(roost, model):
    late = say("Late news.", hold_at="message_start")
    model.will(say("\n\n".join(f"Line {n}." for n in range(40))), late)
    async with roost.open("go", size=(100, 24)) as me:
        await me.see("Line 39.")
        await me.idle()
        await me.ask("more")
        await me.until(late.is_held.is_set)
        await me.see("> more")
        await me.press("pageup")
        await me.see("Jump to bottom")
        late.release()
        await me.see("1 new message")
        await me.pilot.click(offset=me.find("Jump to bottom"))
        await me.see("Late news.")


async def test_clicks_pick_a_word_a_line_or_a_link_as_they_were_written(roost, model, monkeypatch):
    url = "https://example.test/" + "a" * 70 + "/end"
    line = f"Open src/日本/app.py, then ({url})."
    model.will(call("Glob", pattern="*"), say(f"```\n{line}\n```"))
    async with roost.open("go", size=(80, 24)) as me:
        copied, opened = [], []

        async def copy(text):
            copied.append(text)
            return "Copied."

        async def click(text, times=1, **held):
            x, y = me.find(text)
            await me.pilot.click(offset=(x + 1, y), times=times, **held)

        monkeypatch.setattr(me.app.terminal, "copy", copy)
        monkeypatch.setattr(me.app, "open_url", opened.append)
        await me.see("/end")
        await me.idle()
        await click("src/", 2)
        await me.until(lambda: copied[-1:] == ["src/日本/app.py"])
        await me.press("shift+right", "ctrl+c")
        await me.until(lambda: copied[-1] == "src/日本/app.py,")
        await click("/end", 3)
        await me.until(lambda: copied[-1] == line)
        await click("/end", control=True)
        await me.until(lambda: opened == [url])


def test_the_wheel_follows_its_speed_and_gathers_pace():
    def travel(gap, **env):
        wheel, settings = Wheel(), Settings(Trust.FULL, env=env)
        return sum(wheel.rows(1, 1 + n * gap, settings) for n in range(8))

    speeds = [travel(1, CLAUDE_CODE_SCROLL_SPEED=speed) for speed in ("", "0.5", "99", "fast")]
    assert speeds == [24, 4, 160, 24]
    assert travel(0.001) == 24 < travel(0.02)
