import signal
import uuid

import pytest

from tests.kit import call, eventually, is_alive, say


def test_piped_input_joins_the_prompt(roost, model):
    model.will(say("It is a diff ✓"))
    done = roost.run("-p", "what is this?", stdin="\ufeff- old\n+ new\n")
    assert (done.returncode, done.stdout, done.stderr) == (0, "It is a diff ✓\n", "")
    assert model.last.text.endswith("what is this?\n\n- old\n+ new\n")


def test_json_output(roost, model):
    session = str(uuid.uuid4())
    model.will(call("Glob", pattern="*"), say("Done.", usage={"cache_read_input_tokens": 7}))
    result = roost.result("--session-id", session)
    expected = {
        "type": "result",
        "subtype": "success",
        "is_error": False,
        "result": "Done.",
        "num_turns": 2,
        "session_id": session,
    }
    assert result.items() >= expected.items()
    assert (result["usage"]["output_tokens"], result["usage"]["cache_read_input_tokens"]) == (
        100,
        7,
    )
    assert result["total_cost_usd"] == result["modelUsage"]["claude-opus-5-6"]["costUSD"] > 0
    assert "already exists" in roost.run("-p", "go", "--session-id", session).stderr


def test_max_turns(roost, model):
    model.will(call("Glob", pattern="*"), call("Glob", pattern="*"))
    result = roost.result("--max-turns", "2")
    assert (result["subtype"], result["is_error"], result["num_turns"]) == (
        "error_max_turns",
        True,
        2,
    )


def test_no_tools_and_no_system_prompt(roost, model):
    roost.perform(flags=("--tools", "", "--system-prompt", ""))
    assert not {"tools", "system"} & model.last.body.keys()


def test_a_resumed_session_keeps_its_model_and_folder(roost, model, repo, home):
    roost.perform(flags=("--model", "haiku", "--effort", "low"))
    roost.directory = home.path
    for name in (roost.logs[0].stem, str(roost.logs[0])):
        results = roost.perform(
            call("Bash", command="pwd"), flags=("-r", name, "--allowedTools", "Bash")
        )
        assert results[-1]["content"] == str(repo.path)
    assert (model.last.body["model"], model.last.body["output_config"]) == (
        "claude-haiku-5-5",
        {"effort": "low"},
    )


async def test_the_desktop_does_not_continue_a_scripts_conversation(roost, model):
    roost.perform(as_program=True)
    async with roost.open("-c") as me:
        await me.until(lambda: "No conversation to continue" in str(me.app.failure))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p"], "needs a prompt"),
        (["hello"], "needs a terminal"),
        (["-p", "x", "--nonsense"], "--nonsense"),
        (["-p", "x", "--permission-mode", "reckless"], "invalid choice"),
        (["-p", "x", "--tools", "Nope"], "no tool 'Nope'"),
        (["-p", "x", "--session-id", "../x"], "takes a UUID"),
        (["-p", "x", "--max-turns", "0"], "above 0"),
        (["-p", "x", "--settings", "nope.json"], "cannot read nope.json"),
        (["-p", "x", "-r", "nope"], "No conversation found with session ID: nope"),
        (["--output-format", "json"], "needs -p"),
    ],
)
def test_bad_arguments_exit_with_one_and_store_nothing(roost, arguments, message):
    done = roost.run(*arguments)
    assert (done.returncode, done.stdout, roost.logs) == (1, "", [])
    assert message in done.stderr


def test_binary_or_too_much_input_is_refused(roost):
    assert "binary data" in roost.run("-p", stdin="\0\1").stderr
    assert "limit of 10 MB" in roost.run("-p", stdin="x" * 10_000_001).stderr


def test_with_no_worker_it_runs_alone_and_starts_none(machine, repo):
    assert machine.use("Bash", command="echo $((6 * 7))") == "42"
    assert machine.run("daemon", "status").returncode == 1


@pytest.mark.parametrize(
    ("where", "number", "status"),
    [
        ("machine", signal.SIGINT, 1),
        ("machine", signal.SIGTERM, 143),
        ("roost", signal.SIGINT, 1),
        ("roost", signal.SIGTERM, 143),
        ("roost", signal.SIGHUP, 129),
    ],
)
def test_a_signal_ends_the_turn_and_its_commands(request, where, model, repo, number, status):
    roost = request.getfixturevalue(where)
    model.will(call("Bash", command="echo $$ > p; mv p pid; sleep 600"))
    with roost.start("-p", "go", "--allowedTools", "Bash,Edit") as process:
        eventually((repo / "pid").exists)
        process.send_signal(number)
        assert process.wait() == status
    eventually(lambda: not is_alive(repo.read("pid")))
    assert '"outcome":"interrupted"' in eventually(
        lambda: "turn.ended" in (log := roost.logs[0].read_text()) and log
    )


async def test_a_script_cannot_borrow_an_open_sessions_permissions(roost, model):
    model.will(say("Ready."))
    async with roost.open("go", "--allowedTools", "Bash,Edit") as me:
        await me.see("Ready.")
        assert "is open in a terminal" in roost.run("-p", "-c", "more").stderr
    assert len(model.requests) == 1


def test_a_relative_state_folder_is_relative_to_my_directory(roost, model, repo):
    repo.write("state/settings.json", {"model": "mine"})
    roost.env["ROOST_HOME"] = "state"
    roost.perform(as_program=True)
    assert model.last.body["model"] == "mine" and list((repo / "state").glob("projects/*/*.jsonl"))
