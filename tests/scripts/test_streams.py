"""`stream-json`, as a script in any language sees it."""

import json
import os
import re
import signal
import sys

import pytest

from tests.kit import call, eventually, say
from tests.kit.script import fail
from tests.scripts.conftest import STREAM_OUT, feed, frames_in, kinds, user

PIXEL = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/gif", "data": PIXEL}}


def hook(command):
    return [{"hooks": [{"type": "command", "command": command}]}]


def test_each_step_is_a_line(roost, model, repo):
    hooks = {"SessionStart": hook("echo hello"), "PreToolUse": hook("true")}
    repo.write(".claude/settings.json", {"hooks": hooks})
    cached = {"cache_read_input_tokens": 9_000}
    model.will(fail(529, "overloaded_error"), call("Bash", command="echo hi"))
    model.will(say("Done.", usage=cached), say("run the tests"))
    frames = frames_in(roost.run("-p", "go", *STREAM_OUT, "--prompt-suggestions"))
    assert kinds(frames) == [
        *("hook_started", "hook_response", "init", "api_retry"),
        *("assistant", "user", "assistant", "success", "prompt_suggestion"),
    ]
    assert {frame["session_id"] for frame in frames} == {roost.logs[0].stem}
    assert len({frame["uuid"] for frame in frames}) == len(frames)
    _, started, init, retry, _, answered, *_, suggested = frames
    assert (started["stdout"], retry["error_status"]) == ("hello\n", 529)
    assert "Bash" in init["tools"] and suggested["suggestion"] == "run the tests"
    assert answered["message"]["content"][0]["content"] == "hi"

    model.will(fail(400, "invalid_request_error", "No good"))
    done = roost.run("-p", "go", "--output-format", "json", "--verbose")
    *_, said, result = json.loads(done.stdout)
    assert (done.returncode, said["error"], result["api_error_status"]) == (
        1,
        "invalid_request",
        400,
    )


def test_commands_work_before_any_prompt_and_clearing_keeps_the_budget(roost, model, repo):
    repo.write("CLAUDE.md", "Be brief. " * 400)
    model.will(say("Dear.", usage={"output_tokens": 100_000}))
    prompts = ("/context", "/rename nightly", "/effort low", "/fast", "go", "/clear", "again")
    done = feed(roost, *map(user, prompts), flags=("--max-budget-usd", "1"))
    context, renamed, effort, fast, *_, last = (f for f in frames_in(done) if f["type"] == "result")
    assert re.search(r"(?s)Tools: [1-9].*Instructions: 1\.\d+k", context["result"])
    assert (renamed["result"], fast["result"]) == ("Renamed to nightly.", "Fast mode is off.")
    assert "low" in effort["result"] and model.last.body["output_config"]["effort"] == "low"
    assert (last["subtype"], len(model.requests)) == ("error_max_budget_usd", 1)


def test_queued_messages_each_get_a_turn(roost, model, repo):
    repo.write("secret.txt", "the password")
    model.will(say("One."), say("Two."), say("A summary."), say("Fresh."))
    done = feed(
        roost,
        "\ufeff" + json.dumps(user("For context.", shouldQuery=False)) + "\r",
        "",
        user([IMAGE, {"type": "text", "text": "What is this?"}], uuid="mine"),
        user("/verify @secret.txt", client_composed=True),
        *map(user, ("/nonsense", "/compact", "/model haiku", "/clear", "again")),
        flags=("--max-turns", "1"),
    )
    results = [frame for frame in frames_in(done) if frame["type"] == "result"]
    assert [each.get("result", "refused").split()[0] for each in results] == [
        *("One.", "Two.", "refused", "The", "This", "This", "Fresh.")
    ]
    assert (done.returncode, results[0]["user_message_uuid"]) == (0, "mine")
    assert {"compact_boundary", "conversation_reset"} <= set(kinds(frames_in(done)))
    *_, context, image, question = model.requests[0].body["messages"][0]["content"]
    assert (context["text"], image, question["text"]) == ("For context.", IMAGE, "What is this?")
    assert model.requests[1].text.endswith("/verify @secret.txt")
    assert "haiku" in model.last.body["model"] and "summary" not in model.last.text
    assert not (roost.paths.roost / "settings.json").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "malformed"),
        ('{"type": "user"}', "`message`"),
        (user([IMAGE | {"source": IMAGE["source"] | {"data": "?"}}]), "base64"),
        ("x" * 34_000_000, "32 MiB"),
    ],
    ids=["not JSON", "no message", "bad image", "too long"],
)
def test_a_bad_line_ends_the_input_after_what_came_before(roost, model, line, cause):
    model.will(say("One."))
    done = feed(roost, user("first"), line, user("never"))
    assert (done.returncode, frames_in(done)[-1]["result"]) == (1, "One.")
    assert "Line 2 of stdin" in done.stderr and cause in done.stderr


def test_commands_and_skills_as_the_prompt(roost, model, repo):
    repo.write(".claude/commands/greet.md", "Say hello to $ARGUMENTS")
    model.will(say("Hello."), say("Written."))
    assert roost.run("-p", "/greet Ann").stdout == "Hello.\n"
    assert "Say hello to Ann" in model.last.text
    assert roost.run("-p", "/init").stdout == "Written.\n" and "CLAUDE.md" in model.last.text
    assert "/greet" in roost.run("-p", "/help").stdout
    assert "No MCP server" in roost.run("-p", "/mcp").stdout


def test_a_subagent_that_an_interrupt_left_still_reports(wire, model):
    slow, waiting = say("Found it.", hold_at="message_delta"), say("Waiting.")

    def by_speaker(request):
        return slow if request.text.endswith("look") else waiting

    model.will(call("Agent", description="Look", prompt="look"), by_speaker, by_speaker, say("Ok."))
    with wire() as me:
        me.send(user("go"))
        while me.until("assistant")["message"]["stop_reason"] != "end_turn":
            pass
        me.ask("interrupt")
        me.process.stdin.close()
        assert me.until("result")["is_error"]
        slow.release()
        assert me.until("result")["origin"] == {"kind": "task-notification"}
    assert me.process.returncode == 0 and "Found it." in model.last.text


def test_interrupting_and_cancelling_what_is_queued(wire, model):
    model.will(slow := say("Slow.", hold_at="message_delta"))
    with wire() as me:
        assert "Unsupported" in me.ask("make_tea")["error"]
        assert "mode" in me.ask("set_permission_mode", mode="reckless")["error"]
        me.send(user("first"))
        me.send(user("second", uuid="u2"))
        slow.is_held.wait()
        assert me.ask("interrupt", cancel_queued=True)["response"]["cancelled"] == ["u2"]
        assert me.until("result")["terminal_reason"] == "aborted_streaming"
    assert (me.process.returncode, len(model.requests)) == (1, 1)


def test_the_end_of_stdin_denies_what_is_waiting_and_the_turn_goes_on(wire, model, repo):
    model.will(call("Bash", command="touch a"), call("Bash", command="touch b"), say("No luck."))
    with wire("--permission-prompt-tool", "stdio") as me:
        me.send(user("go"))
        asked = me.until("control_request")
        me.process.stdin.close()
        assert me.until("control_cancel_request")["request_id"] == asked["request_id"]
        assert len(me.until("result")["permission_denials"]) == 2
    assert me.process.returncode == 0 and not (repo / "a").exists()


def test_a_background_command_gets_a_moment_to_finish(roost, wire, model, repo, monkeypatch):
    # The turn is then over before news of the command would be sent by itself.
    monkeypatch.setattr("roost.app.engine.live._GATHER_SECONDS", 0.5)
    command = "until [ -e go ]; do sleep 0.02; done; touch done"
    model.will(call("Bash", command=command, run_in_background=True), say("Started."))
    with wire("--allowedTools", "Bash") as me:
        me.send(user("go"))
        me.process.stdin.close()
        me.until("result")
        repo.write("go", "")
        assert json.loads(me.process.stdout.readlines()[-1])["status"] == "completed"
    assert (repo / "done").exists()


def test_a_huge_echo_stays_within_what_the_sdk_reads(roost, model):
    model.will(say("Long."))
    done = feed(roost, user("é" * 600_000), flags=("--replay-user-messages",))
    assert max(len(line.encode()) for line in done.stdout.split("\n")) < 1 << 20
    assert "é" * 600_000 in model.last.text


def test_a_closed_stdout_is_an_error(roost, model):
    reader, writer = os.pipe()
    os.close(reader)
    done = roost.run("-p", "go", *STREAM_OUT, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, "roost: Cannot write to stdout: Broken pipe.\n")
    roost.command = ["sh", "-c", '"$@" >&-', "sh", *roost.command]
    assert "stdout is closed" in roost.run("-p", "go").stderr and not model.requests


def test_after_sigterm_only_the_end_hook_runs_and_a_resume_goes_on(roost, model, repo):
    events = ("SessionEnd", "Stop", "StopFailure", "PostToolUseFailure")
    repo.write(".claude/settings.json", {"hooks": {e: hook(f"echo {e} >> ran") for e in events}})
    model.will(call("Bash", command="touch began; sleep 600"), say("Went on."))
    with roost.start("-p", "go", *STREAM_OUT, "--allowedTools", "Bash") as process:
        eventually((repo / "began").exists)
        process.send_signal(signal.SIGTERM)
        assert '"result"' not in process.stdout.read()
    assert (process.returncode, repo.read("ran")) == (143, "SessionEnd\n")
    assert roost.run("-p", "-c").stdout == "Went on.\n"


def test_with_a_worker_it_loads_nothing_heavy(roost, model):
    model.will(say("Light."))
    roost.command = [sys.executable, "-X", "importtime", *roost.command]
    done = feed(roost, user("go"), user("/cost"), user("/goal stop"))
    *_, cost, goal = (frame["result"] for frame in frames_in(done) if frame["type"] == "result")
    assert "Prompts: 1" in cost and goal.startswith("No goal is set.")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "msgspec" in loaded and not loaded & {"asyncio", "textual", "anthropic", "jsonschema"}
