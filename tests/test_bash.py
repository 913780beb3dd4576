import asyncio
import re
import shutil
import threading
from pathlib import Path

import pytest

from roost.app.tools.shell import job, jobs
from roost.app.tools.shell.job import Job
from tests.kit import call, eventually, is_alive, needs, say


def bash(command, **more):
    return call("Bash", command=command, **more)


def run(roost, *commands):
    return [
        "error: " * r.get("is_error", False) + r["content"]
        for r in roost.perform(*map(bash, commands))
    ]


def output_file(text):
    return Path(re.search(r"/\S+/output", text)[0])


def test_output_is_interleaved_plain_text_and_failure_gives_the_code(roost):
    assert run(
        roost,
        r"echo one; echo two >&2; printf '\033[31m10%%\r100%%\033[0m\n\xff'",
        "echo why; exit 3",
        "cat; tty",
        "cat <<'EOF'\n$HOME 'as' \"typed\"\nEOF",
    ) == [
        "one\ntwo\n100%\n\ufffd",
        "error: Exit code 3\nwhy",
        "error: Exit code 1\nnot a tty",
        "$HOME 'as' \"typed\"",
    ]


def test_exit_code_one_is_an_answer_from_some_programs(roost):
    results = run(
        roost,
        "echo a | grep b",
        "[ -f nope ]",
        "false",
        "false && grep a b",
        "grep a nope",
        "false $(find .)",
    )
    assert [result.startswith("error") for result in results] == [
        False,
        False,
        True,
        True,
        True,
        True,
    ]


def test_cd_carries_over_inside_the_project_and_variables_do_not(roost, repo):
    repo.write("sub dir/a.txt", "found")
    steps = (
        bash("cd 'sub dir'; export A=1"),
        bash("echo ${A-unset}; pwd"),
        call("Read", file_path="a.txt"),
        bash("cd /"),
        bash("pwd"),
    )
    assert [result["content"] for result in roost.perform(*steps)[1:]] == [
        f"unset\n{repo / 'sub dir'}",
        "1\tfound",
        f"Shell cwd was reset to {repo.path}",
        str(repo.path),
    ]


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_my_aliases_and_functions_work(roost, home, shell):
    needs(shell)
    roost.env |= {
        "SHELL": shutil.which(shell),
        "CLAUDE_ENV_FILE": str(home.write("env.sh", "export FROM_FILE=yes")),
    }
    home.write(
        f".{shell}rc",
        "echo noise\nalias hi='echo hello'\nalias rm='rm -i'\ntwice() { echo $1$1; }\n",
    )
    assert run(roost, "hi; twice ab; echo $FROM_FILE $#", "touch a; rm a; ls") == [
        "hello\nabab\nyes 0",
        "(no output)",
    ]


def test_commands_get_the_sessions_environment_without_the_key(roost):
    roost.env |= {"MINE": "caf\udce9", "OTEL_SECRET": "x"}
    command = (
        'echo "$MINE|$ANTHROPIC_API_KEY|$OTEL_SECRET|$CLAUDECODE|$AI_AGENT|$CLAUDE_CODE_SESSION_ID"'
    )
    assert run(roost, command) == [f"caf\ufffd|||1|roost|{roost.logs[0].stem}"]
    flags = ("--allowedTools", "Bash", "--settings", '{"exposeCredentialToShell": true}')
    assert (
        roost.perform(bash("echo $ANTHROPIC_API_KEY"), flags=flags)[0]["content"]
        == "[credential hidden by Roost]"
    )


def test_long_output_goes_to_a_file_that_can_be_read_unasked(roost):
    def read_it(request):
        return call(
            "Read",
            file_path=str(output_file(request.results[0]["content"])),
            offset=50_000,
            limit=1,
        )

    success, middle, failure = roost.perform(
        bash("seq 100000"), read_it, bash("seq 100000; exit 2")
    )
    assert len(success["content"]) < 5000 and success["content"].startswith("1\n2\n")
    assert middle["content"] == "50000\t50000"
    assert failure["content"].startswith("Exit code 2\n1\n") and "\n100000\n" in failure["content"]
    assert 9000 < len(failure["content"]) < 11_000 and output_file(failure["content"]).exists()


def test_a_slow_command_moves_to_the_background_and_the_model_hears_when_it_ends(
    roost, model, repo
):
    def once_it_has_ended(request):
        repo.write("go-on", "")
        eventually(lambda: "exit code 7" in roost.logs[0].read_text())
        return bash("pwd")

    slow = bash(
        "mkdir d; cd d; until [ -e ../go-on ]; do sleep 0.02; done; echo late; exit 7", timeout=100
    )
    moved, where = roost.perform(slow, once_it_has_ended)
    assert "moved to the background" in moved["content"] and "is_error" not in moved
    assert output_file(moved["content"]).read_text() == "late\n"
    assert "ended with exit code 7" in model.last.text
    assert where["content"] == str(repo.path)


@pytest.mark.parametrize("command", ["sleep 600", "git status >/dev/null; tail -f /dev/null"])
def test_some_commands_are_killed_at_their_timeout(roost, command):
    roost.env |= {"BASH_DEFAULT_TIMEOUT_MS": "100", "BASH_MAX_TIMEOUT_MS": "200"}
    result = roost.use("Bash", command=command, timeout=600_000)
    assert result.startswith("error: The command was stopped at its timeout of 0.2 s.")


def test_nothing_outlives_the_session(roost, repo):
    def while_they_run(_):
        eventually(lambda: len(repo.read("pids").split()) == 3)
        assert all(map(is_alive, repo.read("pids").split()))
        return bash("true")

    holding_the_pipe, *_ = roost.perform(
        bash("sleep 600 & echo $! >> pids; echo launched"),
        bash("(nohup sleep 600 >/dev/null 2>&1 & echo $! >> pids)"),
        bash("trap '' TERM; echo $$ >> pids; while :; do sleep 1; done", run_in_background=True),
        while_they_run,
    )
    assert holding_the_pipe["content"] == "launched"
    assert not any(map(is_alive, repo.read("pids").split()))


async def test_a_background_command_that_prints_without_end_is_capped(roost, model, monkeypatch):
    for module in (job, jobs):
        monkeypatch.setattr(module, "OUTPUT_KEPT", 1 << 20)
        monkeypatch.setattr(module, "OUTPUT_LIMIT", 20_000_000)
    flood = bash("until [ -e go ]; do sleep 0.02; done; yes", run_in_background=True)
    model.will(flood, say("Started."), say("I see."))
    async with roost.open("go", "--allowedTools", "Bash") as me:
        await me.see("Started.")
        roost.repo.write("go", "")
        await me.see("20 MB", "I see.")

    assert "was stopped after printing" in model.last.text
    assert output_file(model.last.text).stat().st_size == 1 << 20


async def test_a_command_that_is_called_off_as_it_starts_never_runs(tmp_path):
    folder, program = tmp_path / "job", ["/bin/sh", "-c", ": > ran"]
    starting = asyncio.create_task(Job.start(folder, "", program, tmp_path, {}, 0o022))
    await asyncio.sleep(0)
    starting.cancel()
    await asyncio.wait([starting])
    assert starting.cancelled() and list(tmp_path.iterdir()) == []


async def test_a_command_that_is_called_off_twice_leaves_nothing_behind(tmp_path, monkeypatch):
    def spawn_and_wait(*arguments):
        spawned = spawn(*arguments)
        may_go_on.wait()
        return spawned

    spawn, may_go_on, folder = job._spawn_wrapper, threading.Event(), tmp_path / "job"
    monkeypatch.setattr(job, "_spawn_wrapper", spawn_and_wait)
    starting = asyncio.create_task(Job.start(folder, "", ["true"], tmp_path, {}, 0o022))
    await asyncio.to_thread(eventually, (folder / "process").exists)
    while starting.cancel():
        await asyncio.sleep(0)
    may_go_on.set()
    await asyncio.to_thread(eventually, lambda: not folder.exists())
