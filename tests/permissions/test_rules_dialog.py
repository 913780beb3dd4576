"""Changing rules and folders while a session runs."""

import json

from tests.kit import call, reply, say, use


async def test_i_add_and_remove_rules_in_mid_turn(roost, model, repo, home):
    home.write(".claude/settings.json", {"permissions": {"allow": ["Bash(make *)"]}})
    repo.write(".roost/settings.json", {"permissions": {"allow": ["Bash(touch *)"]}, "mine": 1})
    calls = (use("Bash", command="touch a"), use("Bash", command="touch b"))
    model.will(held := reply(*calls, hold_at="message_stop"), say("Done."))
    async with roost.open("go") as me:
        await me.until(held.is_held.is_set)
        await me.ask("/permissions")
        await me.see("Bash(make *)", "~/.claude/settings.json")
        await me.press("d")
        await me.see("which Roost does not change")
        await me.press("down", "d")
        await me.answer("Remove this from .roost/settings.json?", "y")
        await me.stop_seeing("Bash(touch *)")
        await me.press("tab", "tab", "a")
        await me.answer("Add a rule to Deny", *"Bash(* a", "enter")
        await me.answer("Keep it where?", "1")
        await me.answer("Write Tool or Tool(specifier)", ")", "enter")
        await me.answer("Keep it where?", "4")
        await me.see("❯ Bash(* a)", "this session")
        await me.press("escape")
        held.release()
        await me.see("Blocked by the deny rule Bash(* a) from this session")
        await me.answer("Run this command?", "y")
        await me.see("Done.")
    assert json.loads(repo.read(".roost/settings.json")) == {
        "permissions": {"allow": []},
        "mine": 1,
    }


async def test_i_add_a_folder_for_the_session(roost, model, home):
    home.write("my notes/a.txt", "A")
    model.will(call("Read", file_path="~/my notes/a.txt"), say("Read it."))
    async with roost.open("--add-dir", str(home / "my notes/../project")) as me:
        await me.ask("/add-dir nowhere")
        await me.see("nowhere is not a folder.")
        await me.press("ctrl+c")
        await me.ask("/add-dir '~/my notes'")
        await me.see("for this session")
        await me.ask("read")
        await me.see("Read it.")
        await me.ask("/permissions")
        await me.see("Workspace")
        await me.press("left", "left")
        await me.see("the project", "this session")
        assert me.screen.count("this session") == 1 + me.screen.count("for this session")
