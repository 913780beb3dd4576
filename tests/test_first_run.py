import json
import re

import pytest

from tests.kit import fail, say


@pytest.fixture
def newcomer(roost):
    del roost.env["ANTHROPIC_API_KEY"]
    return roost


async def test_i_trust_the_folder_enter_a_key_and_work(newcomer, model):
    newcomer.distrust()
    model.will(say("Hello."), say("Again."))
    async with newcomer.open("hi") as me:
        await me.answer("Trust ~/project?", "enter")
        await me.be_asked("Welcome to Roost")
        await me.paste("sk-ant-typed-by-a-new-user\n")
        assert "typed-by" not in me.screen
        await me.press("enter")
        await me.see("Hello.")

    assert model.last.headers["x-api-key"] == "sk-ant-typed-by-a-new-user"
    assert newcomer.paths.credentials.stat().st_mode & 0o777 == 0o600
    assert newcomer.run("-p", "hi").stdout == "Again.\n"


async def test_i_use_a_local_server(newcomer, model):
    del newcomer.env["ANTHROPIC_BASE_URL"]
    model.will(say("Hello.", usage={"input_tokens": 4096}))
    async with newcomer.open("hi") as me:
        await me.answer("Welcome to Roost", "down", "ctrl+u")
        await me.paste(f"{model.url}/v1/")
        await me.press("enter", *"tiny", "enter", *"lots", "enter")
        await me.answer("Give the context size", "tab", "tab", "ctrl+u", *"16k", "enter")
        await me.see("Hello.", "tiny · 25% context · $0.00")

    assert (model.last.path, model.last.body["model"]) == ("/v1/messages", "tiny")
    assert not {"thinking", "output_config"} & model.last.body.keys()


async def test_a_wrong_key_says_so_and_login_replaces_it(newcomer, model):
    model.will(fail(401, "authentication_error", "invalid x-api-key"), say("Hello."))
    async with newcomer.open("hi") as me:
        await me.answer("Welcome to Roost", *"wrong", "enter")
        await me.see("invalid x-api-key", "Run /login")
        await me.ask("/login")
        await me.answer("Choose how", *"right", "enter")
        await me.see("Saved.")
        await me.ask("again")
        await me.see("Hello.")

    assert model.last.headers["x-api-key"] == "right"
    assert "hi\nagain" in model.last.text


def test_a_saved_key_is_not_sent_to_another_server(newcomer, model, home):
    home.write(
        ".roost/credentials.json", {"login": {"url": "https://gateway.example", "apiKey": "k"}}
    )
    done = newcomer.run("-p", "hi")
    assert (done.returncode, done.stdout, model.requests) == (1, "", [])
    assert "Set ANTHROPIC_API_KEY" in done.stderr


async def test_the_trust_dialog_lists_what_the_folder_grants_and_no_exits(roost, repo):
    roost.distrust()
    repo.write(".claude/settings.json", {"permissions": {"allow": ["Bash"]}, "env": {"A": "b"}})
    async with roost.open() as me:
        await me.see('permissions.allow = ["Bash"]', 'env = {"A": "b"}')
        await me.answer("Trust", "n")
        await me.until(lambda: me.app.return_code == 1)
    assert not roost.paths.state.exists()


async def test_home_is_trusted_for_one_session_only(roost, home):
    roost.directory = home.path
    async with roost.open() as me:
        await me.answer("Yes, for this session", "y")
        await me.ready()
    assert str(home.path) not in json.loads(roost.paths.state.read_text())["projects"]
    assert "only one session" in roost.run("trust").stderr


async def test_a_broken_settings_file_can_be_fixed_or_left_out(roost, repo, home):
    repo.write(".roost/settings.json", '{\n  "model": "haiku",,\n}')
    home.write(".claude/settings.json", "[")
    async with roost.open(size=(200, 30)) as me:

        async def be_told(words):
            # The path's length decides where the line wraps.
            await me.until(lambda: words in re.sub(r"[\s│↪]", "", me.screen))
            await me.be_asked("A settings file cannot be read")

        await be_told("settings.json:line1")
        await me.press("2")
        await be_told("settings.json:line2")
        repo.write(".roost/settings.json", {"model": "haiku"})
        await me.press("1")
        await me.see("haiku-5-5")
    assert home.read(".claude/settings.json") == "["


def test_a_task_typed_during_start_up_does_not_answer_the_trust_dialog(roost):
    roost.distrust()
    with roost.terminal() as terminal:
        terminal.type("why")
        terminal.see("Pause typing")
        terminal.type(" not say yes")
        terminal.see("enter choose")
        assert not roost.paths.state.exists()
        terminal.type("1")
        terminal.see("> why not say yes")
