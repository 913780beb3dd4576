"""The prompt on a screen: its menus, the editor, and a real terminal."""

import pytest
from textual.events import Paste

from roost.app.desktop.terminal_input import InputParser
from tests.kit import needs, say


async def test_at_completes_paths_that_git_does_not_ignore(roost, repo, home):
    for name in ("src/session.py", "src/my notes.md", "build/session.o", "README.md"):
        repo.write(name, "")
    repo.write(".gitignore", "build/\n")
    async with roost.open() as me:
        await me.ready()
        await me.type("see @")
        await me.see("README.md", "src/")
        assert "build/" not in me.screen
        await me.type("sesn")
        await me.see("▌ src/session.py")
        assert "session.o" not in me.screen
        await me.press("enter")
        await me.type("@notes")
        await me.press("tab")
        await me.until(lambda: me.prompt.text == 'see @src/session.py @"src/my notes.md" ')
        await me.type("@expl")
        await me.see("agent-Explore")

        home.write(".roost/settings.json", {"fileSuggestion": {"command": "echo a.py; cat"}})
        await me.type(" @x")
        await me.see("▌ a.py", '{"query": "x"}')


async def test_the_slash_menu_runs_a_command_and_lists_skills(roost, repo):
    repo.write(".claude/skills/ship-it/SKILL.md", "---\ndescription: Release the shop\n---\nGo.")
    async with roost.open() as me:
        await me.ready()
        await me.type("/it")
        await me.see("▌ /ship-it", "Release the shop")
        await me.press("ctrl+u")
        await me.type("/thmee")
        await me.see("  /theme")
        await me.press("enter")
        await me.see("Unknown command /thmee")
        await me.press("ctrl+u")
        await me.type("/them")
        await me.see("▌ /theme")
        await me.press("enter")
        await me.see("light")
        assert me.app.screen is not me.app.main


async def test_my_editor_gets_the_whole_draft_and_its_failure_loses_nothing(roost, model, home):
    home.write(
        "edit",
        'cp "$1" ~/given; { sed s/before/after/ ~/given; echo; } > "$1"; test ! -e ~/fail',
    )
    home.write(".roost/settings.json", {"externalEditorContext": True})
    roost.env |= {"VISUAL": f"sh {home / 'edit'}", "EDITOR": "false"}
    model.will(say("My reply."))
    async with roost.open("hello") as me:
        await me.see("My reply.")
        await me.type("# before ")
        await me.paste("a\n\tb\nc")
        await me.press("ctrl+g")
        await me.until(lambda: me.prompt.text == "# after [Pasted text #1 +2 lines]")
        assert home.read("given").startswith("# My reply.\n")
        assert home.read("given").endswith("\n# before a\n\tb\nc")

        home.write("fail", "")
        await me.press("ctrl+x", "ctrl+e")
        await me.see("The editor (")
        assert me.prompt.text == "# after [Pasted text #1 +2 lines]"
        await me.press("up")
        assert me.prompt.text == "# after a\n\tb\nc", "What it saved is in the history."


async def test_only_my_own_settings_switch_on_spelling(roost, repo, home):
    needs("aspell")
    repo.write(".claude/settings.json", {"spellcheck": {"enabled": False}})
    home.write(".roost/settings.json", {"spellcheck": {"enabled": True, "language": "en"}})
    async with roost.open() as me:
        await me.ready()
        await me.type("Plaese fix `qwzx zxcv` in srcc/fooo.py, getUsr and teh tests")

        def underlined():
            return [part.text for part in me.prompt.render_line(0) if part.style.underline]

        await me.until(lambda: underlined() == ["Plaese", "teh"])


async def test_escape_twice_on_an_empty_prompt_offers_to_rewind(roost, model):
    model.will(say("OK."))
    async with roost.open("hello") as me:
        await me.see("OK.")
        await me.idle()
        await me.type("cleared")
        await me.press("ctrl+c", "up")
        assert me.prompt.text == "cleared", "Ctrl+C keeps it in the history."
        await me.press("ctrl+c", "escape", "escape")
        await me.see("Rewind")


def test_a_killed_screen_loses_no_draft(roost):
    with roost.terminal() as terminal:
        terminal.see("context")
        terminal.type("half a thought \x1b[200~one\rtwo\rthree\x1b[201~")
        terminal.see("half a thought [Pasted text #1 +2 lines]")
        terminal.process.kill()
        terminal.wait()
    with roost.terminal() as terminal:
        terminal.see("half a thought [Pasted text #1 +2 lines]")
        terminal.type("\t")
        terminal.see("three")


PHRASE = "\x1b[0;;26085:26412:35486:54620:44544u"


@pytest.mark.parametrize("size", [4, 9, 100])
def test_a_paste_or_a_phrase_may_arrive_in_pieces(size):
    data, parser = f"a\x1b[200~b\x1b[1m\rc\x1b[201~{PHRASE}", InputParser()
    parts = [data[n : n + size] for n in range(0, len(data), size)]
    got = [m.text if isinstance(m, Paste) else m.character for p in parts for m in parser.feed(p)]
    assert got == ["a", "b\x1b[1m\rc", *"日本語한글"]


def test_an_input_method_commits_several_characters_at_once(roost, model):
    model.will(say("Got it."))
    with roost.terminal() as terminal:
        terminal.see("context")
        terminal.type(f"<日本語한글 {PHRASE} \x1b[26085u\x1b[?999;1$y\x1b[?62;4c\x1b[99z>\r")
        terminal.see("Got it.")
    assert model.last.text.endswith("<日本語한글 日本語한글 日>")
