import json

from roost.app.client import away
from tests.kit import reply, say, use


def saved(home):
    return json.loads(home.read(".roost/settings.json"))


def copying(me, monkeypatch):
    copied = []

    async def copy(text):
        copied.append(text)
        return f"Copied {len(copied)}."

    monkeypatch.setattr(me.app.terminal, "copy", copy)
    return copied


async def test_i_choose_the_model_and_how_it_works(roost, model, home):
    model.will(say("One."))
    async with roost.open() as me:
        await me.ready()
        await me.type("my draft")
        await me.press("alt+t")
        await me.see("claude-opus-5-6 always thinks")
        await me.press("alt+p")
        await me.see("❯ claude-opus-5-6 (current)")
        await me.press("down", "down", "right", "right", "s")
        await me.see("haiku-5-5 medium", "The effort is medium in this session")
        await me.press("alt+t")
        await me.see("Thinking is off")
        await me.press("alt+o")
        await me.see("Fast mode is on")
        await me.press("enter")
        await me.see("One.")
        body = model.last.body
        assert (body["thinking"], body["speed"]) == ({"type": "disabled"}, "fast")
        assert model.last.text.endswith("my draft") and not (home / ".roost/settings.json").exists()

        await me.idle()
        for typed, told in (
            ("/model sonnet", "and so will new ones"),
            ("/model sonet-typo", "New ones are not affected"),
            ("/effort high", "high, here and in new sessions"),
            ("/effort max", "max in this session"),
        ):
            await me.ask(typed)
            await me.see(told)
    assert saved(home) == {"model": "sonnet", "effortLevel": "high"}


async def test_i_change_settings_and_am_told_when_another_file_wins(roost, home, repo):
    repo.write(".roost/settings.json", {"fastMode": False})
    async with roost.open() as me:
        await me.ask("/config thinking=off worktree.baseRef=head fastMode=on")
        await me.see("But .roost/settings.json sets fastMode")
        await me.ask("/autocompact 300k")
        await me.see("summarised at 300k tokens")
        await me.ask("/config")
        await me.see("Changes are saved at once")
        await me.type("/awaySum\n")
        await me.press("space", "escape", "escape")
        await me.ask("/config autoCompactWindow=5")
        await me.see("autoCompactWindow cannot be 5")
    assert saved(home) == {
        "alwaysThinkingEnabled": False,
        "worktree": {"baseRef": "head"},
        "fastMode": True,
        "autoCompactWindow": 300_000,
        "awaySummaryEnabled": False,
    }


async def test_i_look_at_the_session_and_take_text_out_of_it(roost, model, repo, monkeypatch):
    repo.write("notes.txt", "mine")
    model.will(
        say("First."), say("Run:\n\n```sh\nmake  test\n```", usage={"input_tokens": 250_000})
    )
    async with roost.open("one") as me:
        await me.see("First.")
        await me.idle()
        await me.ask("two")
        await me.see("make  test")
        await me.idle()
        for typed, shown in (
            ("/status", ("ANTHROPIC_API_KEY", model.url, me.app.session.id)),
            ("/cost", ("claude-opus-5-6: $1.0", "Prompts")),
            ("/context all", ("250k of 1M tokens", "Your prompts")),
        ):
            await me.ask(typed)
            await me.see(*shown)
            await me.answer("Close", "escape")

        copied = copying(me, monkeypatch)
        await me.ask("/copy 2")
        await me.see("Copied 1.")
        await me.ask("/copy")
        await me.see("The whole reply")
        await me.press("down", "enter")
        await me.see("Copied 2.")
        assert copied == ["First.", "make  test"]

        await me.ask("/export notes.txt")
        await me.answer("Replace notes.txt?", "n")
        await me.ask("/export out/talk.txt")
        await me.see("Saved to out/talk.txt")
    assert repo.read("notes.txt") == "mine"
    assert repo.read("out/talk.txt").startswith("> one\n\nFirst.\n\n> two\n\nRun:")


async def test_a_side_question_neither_stops_the_turn_nor_stays_in_it(roost, model):
    model.will(reply(use("Bash", command="until [ -e go ]; do sleep 0.05; done")))
    model.will(say("It is **blue**."), say("Finished."), say("Forked."))
    async with roost.open("work", "--allowedTools", "Bash") as me:
        await me.see("until [ -e go ]")
        await me.ask("/btw what colour")
        await me.see("It is blue.")
        await me.press("escape")
        assert model.last.tools == model.requests[0].tools, "It shares the cached prefix."
        roost.repo.write("go", "")
        await me.see("Finished.")
        assert "colour" not in model.last.text

        await me.ask("/btw")
        await me.see("It is blue.")
        await me.press("f")
        await me.see("This is the copy")
        await me.ask("go on")
        await me.see("Forked.")
        assert "what colour" in model.last.text


async def test_a_recap_greets_me_once_when_i_come_back(talk, roost, model, monkeypatch):
    earlier = talk()
    for prompt in ("one", "two", "three"):
        earlier.ask(prompt)
    monkeypatch.setattr(away, "AWAY_SECONDS", 0)
    model.will(say("Counting to three."), say("Asked for."))
    async with roost.open("-c") as me:
        await me.ready()
        for _ in range(2):
            me.app.on_app_blur()
            me.app.on_app_focus()
            await me.see("Recap: Counting to three.")
        await me.ask("/recap")
        await me.see("Recap: Asked for.")


async def test_a_command_that_roost_lacks_says_why(roost):
    async with roost.open() as me:
        await me.ask("/teleport")
        await me.see("/teleport runs on Anthropic's servers")


async def test_i_edit_my_instructions_and_the_next_request_follows_them(
    roost, model, repo, monkeypatch
):
    async def edit(path):
        path.write_text("Always answer in French")

    model.will(say("Written."), say("Oui."))
    async with roost.open() as me:
        monkeypatch.setattr(me.app, "edit_file", edit)
        await me.ask("/init")
        await me.see("Written.")
        assert "Write a CLAUDE.md" in model.last.text
        await me.idle()
        await me.ask("/memory")
        await me.see("[new] CLAUDE.md")
        await me.press("enter")
        await me.see("Saved CLAUDE.md")
        await me.ask("ready?")
        await me.see("Oui.")
    assert repo.read("CLAUDE.md") in model.last.text
