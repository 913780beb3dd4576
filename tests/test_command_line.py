import json
import subprocess
from pathlib import Path

import pytest

from tests.kit import call, needs, say
from tests.kit.machine import KEY


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["udpate"], "Did you mean roost update?"),
        (["--dangerously-skip-permissions", "udpate"], "Did you mean roost update?"),
        (["--model", "opus", "doctor"], "A command comes first: roost doctor."),
        (["install", "newest"], "Give a version such as 0.1.0"),
        (["-p", "x", "--modle", "opus"], "Did you mean --model?"),
        (["--add-dir", "~nobody-here"], "~nobody-here is not a folder"),
        (["agents", "--cwd", "~nobody-here"], "there is no folder"),
        (["setup-token"], "setup-token is not supported: it needs a claude.ai account"),
        (["auth", "login", "--sso"], "auth login is not supported"),
        (["-p", "x", "--teleport"], "--teleport is not supported"),
        (["-p", "x", "--advisor=opus"], "this version has no advisor"),
        (["-p", "x", "--effort", "ultracode"], "this version has no workflows"),
    ],
)
def test_what_roost_does_not_have_starts_nothing(machine, arguments, message):
    done = machine.run(*arguments)
    assert (done.returncode, done.stdout, machine.logs) == (1, "", [])
    assert message in done.stderr


def test_with_stdin_closed_i_am_pointed_to_print_mode(machine):
    machine.command[:0] = "sh", "-c", 'exec "$@" <&-', "sh"
    assert "The desktop needs a terminal" in machine.run().stderr


def test_an_alias_that_skips_permissions_can_still_reach_the_commands(machine):
    skip = "--dangerously-skip-permissions"
    assert machine.run(skip, "daemon", "status").stdout == "not running\n"
    assert machine.run(skip, "agents", "--json").stdout == "[]\n"


def test_i_see_which_credentials_are_used_and_forget_the_saved_ones(machine, home, model):
    assert json.loads(machine.run("auth", "status").stdout)["authMethod"] == "api_key"
    del machine.env["ANTHROPIC_API_KEY"]
    home.write(".roost/credentials.json", json.dumps({"login": {"url": model.url, "apiKey": KEY}}))
    assert machine.run("auth", "status", "--text").stdout.startswith("your saved key, for 127.")
    assert machine.run("auth", "logout").stdout == "Forgot the saved login.\n"
    done = machine.run("auth", "status")
    assert (done.returncode, json.loads(done.stdout)["authMethod"]) == (1, "none")


def test_the_doctor_names_each_problem_and_changes_nothing(machine, home, repo):
    done = machine.run("doctor")
    assert done.returncode == 0, done.stdout
    assert KEY not in done.stdout and "not running" in done.stdout
    del machine.env["ANTHROPIC_API_KEY"]
    home.write(".roost/settings.json", '{"permissions": {"deny": ["Bash(rm"]}}')
    done = machine.run("doctor")
    problems = [line for line in done.stdout.splitlines() if line.startswith("problem")]
    assert done.returncode == 1 and machine.service is None
    assert "Bash(rm" in problems[0] and "Set ANTHROPIC_API_KEY" in problems[1]
    machine.env |= {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": "http://127.0.0.1:port"}
    assert "is not an http or https URL" in machine.run("doctor").stdout


async def test_i_have_the_agent_fix_what_the_doctor_found(roost, home, model):
    home.write(".roost/settings.json", '{"effortLevel": "utmost"}')
    model.will(say("Fixed."))
    async with roost.open() as me:
        await me.ask("/doctor")
        await me.answer("Ask the agent to fix the problems", "2")
        await me.see("Fixed.")
    assert "skipped a bad effortLevel" in model.last.text


def test_update_prints_the_command_for_this_installation(machine):
    checkout = Path(__file__).parents[1]
    assert machine.run("update").stdout == f"git -C {checkout} pull\n"
    assert machine.run("install", "v0.1.0").stdout.endswith("switch --detach v0.1.0\n")


_COMPLETE = {
    "bash": 'eval "$(roost completion bash)"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]}-1))'
    '; _roost; printf "%s\\n" "${COMPREPLY[@]//\\\\/}"',
    "zsh": 'compdef() :; compadd() print -l -- ${(P)2}; eval "$(roost completion zsh)"'
    "; words=(${=1}); CURRENT=$#words; _roost",
}


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_tab_completes_commands_flags_and_session_names(roost, model, shell):
    needs(shell)
    model.will(say("Done."))
    roost.run("--bg", "-n", "flaky login", "fix it")
    env = roost.env | {"PATH": f"{Path(roost.command[0]).parent}:{roost.env['PATH']}"}

    def completed(line):
        script = _COMPLETE.get(shell, "roost completion fish | source; complete -C $argv[2]")
        command = [shell, "-c", script, shell, line]
        return subprocess.run(command, env=env, capture_output=True, text=True).stdout.strip()

    assert completed("roost attac") == "attach"
    assert completed("roost kill fl") == "flaky login"
    assert completed("roost daemon stop --k") == "--keep-workers"
    assert completed("roost --permission-mode=acc").endswith("=acceptEdits")


def test_only_available_models_can_be_chosen(roost, home, model):
    settings = {"availableModels": ["sonnet"], "enforceAvailableModels": True}
    home.write(".roost/settings.json", json.dumps(settings))
    assert "not among the availableModels" in roost.run("-p", "x", "--model", "opus").stderr
    roost.env["CLAUDE_CODE_DISABLE_1M_CONTEXT"] = "1"
    model.will(say("OK."))
    model.will(say("Planned."))
    roost.result("--model", "opusplan", "--permission-mode", "plan")
    assert "sonnet" in model.last.body["model"]
    ((name, usage),) = roost.result()["modelUsage"].items()
    assert ("sonnet" in name, usage["contextWindow"]) == (True, 200_000)


async def test_the_model_list_has_the_gateways_models_and_mine(roost, model):
    model.catalogue = [{"id": "team/claude-tuned"}, {"id": "another-makers"}]
    roost.env["CLAUDE_CODE_ENABLE_GATEWAY_MODEL_DISCOVERY"] = "1"
    roost.env["ANTHROPIC_CUSTOM_MODEL_OPTION"] = "my-own"
    async with roost.open() as me:
        await me.until(lambda: any(roost.paths.cache.glob("models-*.json")))
        await me.ask("/model")
        await me.see("team/claude-tuned", "my-own")
        assert "another-makers" not in me.screen


async def test_verbose_unfolds_calls_and_the_banner_can_hide_my_folder(roost, model, repo):
    repo.write("notes.txt", "inside the file\n")
    roost.env["CLAUDE_CODE_HIDE_CWD"] = "1"
    model.will(call("Read", file_path="notes.txt"), say("Read it."))
    async with roost.open("go", "--verbose") as me:
        await me.see("inside the file", "Read it.")
        assert "~/project" not in me.screen
