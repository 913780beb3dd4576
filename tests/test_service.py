"""The real program on a real pty, with its real supervisor and worker."""

import json
import os
import signal
import socket
from contextlib import ExitStack

import msgspec
import psutil
import pytest

from roost.app.protocol.handshake import PROTOCOL, Hello, this_build
from roost.app.protocol.wire import line
from tests.kit import call, eventually, is_alive, say
from tests.kit.machine import KEY
from tests.kit.service import watching

WAITING_COMMAND = (
    "echo ran >> count; echo began-$?; until [ -e go-on ]; do sleep 0.02; done; echo finished"
)


def supervised(machine, unlike=None):
    def ready():
        service = machine.service
        return (
            service
            and service.supervisor
            and service != unlike
            and service.state == "ready"
            and service
        )

    return eventually(ready)


def greet(machine, hello):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(machine.runtime.socket))
        connection.sendall(line(hello))
        return json.loads(connection.makefile().readline())


def test_closing_the_terminal_does_not_stop_the_turn(machine, model, repo):
    slow = say("The start. The rest.", hold_at="The rest", chunk=11)
    model.will(call("Write", file_path="a.txt", content="new\n"), slow)
    with machine.terminal(size=(80, 24)) as terminal:
        terminal.type("typed before the screen was up")
        terminal.see("> typed before the screen was up", "context")
        terminal.type("\r")
        terminal.answer("Create a.txt?", "y")
        terminal.see("The start.")
        terminal.type("half a thought")
        terminal.see("> half a thought")

    with machine.terminal("-c") as terminal:
        terminal.see("The start.", "to interrupt", "> half a thought")
        slow.release()
        terminal.see("The start. The rest.")
        terminal.type("\x15")
        terminal.see("> Describe a task")
        terminal.type("/exit\r")
        terminal.see("Completed")

    assert repo.read("a.txt") == "new\n" and len(model.requests) == 2
    assert machine.runtime.folder.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("how", ["keys", "crash", signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_the_terminal_is_restored_however_the_screen_ends(roost, how):
    if how == "crash":
        sabotage = (
            "from roost.widgets.prompt import Prompt; Prompt.action_chat_submit = lambda _: 1 / 0"
        )
        roost.command = [
            psutil.Process().cmdline()[0],
            "-c",
            f"{sabotage}; from roost.app.cli.main import main; main()",
        ]
    with roost.terminal() as terminal:
        terminal.see("context")
        if isinstance(how, str):
            terminal.type("\x03\x03" if how == "keys" else "\r")
        else:
            terminal.process.send_signal(how)
        assert terminal.wait() == {"keys": 0, "crash": 1}.get(
            how, isinstance(how, int) and 128 + how
        )
        eventually(lambda: b"\x1b[?1004l" in terminal.output)
        output = terminal.output
        assert b"sk-ant" not in output
        for on, off in [
            ("?1049h", "?1049l"),
            ("?1003h", "?1003l"),
            ("?2004h", "?2004l"),
            ("?25l", "?25h"),
            (">25u", "<u"),
        ]:
            assert 0 <= output.rfind(f"\x1b[{on}".encode()) < output.rfind(f"\x1b[{off}".encode())
        assert terminal.modes == terminal.initial_modes
        assert KEY.encode() not in output
    eventually(lambda: roost.logs == [])


def test_a_killed_worker_is_replaced_and_its_command_is_not_run_twice(machine, model, repo):
    model.will(call("Bash", command=WAITING_COMMAND), say("All done."))
    with machine.terminal("go", "--allowedTools", "Bash,Edit") as terminal:
        terminal.see("began-0")
        os.kill(supervised(machine).pid, signal.SIGKILL)
        terminal.see("Roost restarted during this turn")
        repo.write("go-on", "")
        terminal.see("All done.")

    assert model.last.results[0]["content"] == "began-0\nfinished"
    assert repo.read("count") == "ran\n"


def test_a_new_worker_does_not_ask_what_i_have_answered(machine, model):
    options = [{"label": "Red"}, {"label": "Blue"}]
    asks = [
        {"question": text, "header": "Paint", "options": options} for text in ("Door?", "Wall?")
    ]
    model.will(call("AskUserQuestion", questions=asks), say("Painted."))
    with machine.terminal("go") as terminal:
        terminal.answer("Door?", "2")
        terminal.see("Wall?")
        os.kill(supervised(machine).pid, signal.SIGKILL)
        terminal.see("Roost restarted")
        terminal.answer("Wall?", "1")
        terminal.see("Painted.")
    assert model.last.results[0]["content"] == "Door?\n→ Blue\n\nWall?\n→ Red"


def test_each_of_the_two_brings_the_other_back_with_nobody_watching(machine, model):
    model.will(first := say("Lost", hold_at="Lost"), say("Recovered."))
    with machine.terminal("go"):
        eventually(first.is_held.is_set)
    before = supervised(machine)
    os.kill(before.supervisor, signal.SIGKILL)
    assert supervised(machine, unlike=before).pid == before.pid
    assert KEY not in str(
        [psutil.Process(pid).environ() for pid in (before.pid, machine.service.supervisor)]
    )

    os.kill(before.pid, signal.SIGKILL)
    eventually(lambda: "Recovered." in machine.logs[0].read_text())
    assert model.last.headers["x-api-key"] == KEY
    assert not any(
        KEY.encode() in path.read_bytes()
        for path in machine.paths.roost.rglob("*")
        if path.is_file()
    )


def test_a_hung_worker_is_replaced(machine, model):
    model.will(first := say("Lost", hold_at="Lost"), say("Recovered."))
    with machine.terminal("go") as terminal:
        eventually(first.is_held.is_set)
        hung = supervised(machine).pid
        os.kill(hung, signal.SIGSTOP)
        # A hang takes 20 s to tell from a busy machine.
        eventually(lambda: "Recovered." in terminal.screen, patience=90)
    assert not is_alive(hung)


def test_a_session_that_keeps_crashing_the_worker_is_given_up_on(machine, model):
    def crash(_):
        os.kill(machine.runtime.holder_of(machine.runtime.worker_lock), signal.SIGKILL)
        return say("Unheard")

    model.will(first := say("Lost", hold_at="Lost"), crash, crash)
    with machine.terminal("go") as terminal:
        eventually(first.is_held.is_set)
        crash(None)
        terminal.see("crashed Roost's worker")
    assert len(model.requests) == 3


def waiting_since(machine):
    with watching(machine) as me:
        return me.sees(*me.listen().values(), state="blocked").blocked_since


def test_a_newer_build_replaces_the_service_and_a_waiting_question_survives(machine, model, repo):
    model.will(call("Write", file_path="a.txt", content="new\n"), say("Written."))
    with machine.terminal("go") as terminal:
        terminal.see("Create a.txt?")
        old, since = supervised(machine), waiting_since(machine)
        older, newer = (
            msgspec.structs.replace(this_build(), stamp=this_build().stamp + n) for n in (-1, 1)
        )
        assert greet(machine, Hello(PROTOCOL, older))["state"] == "ready"
        assert greet(machine, Hello(PROTOCOL, newer))["state"] == "upgrading"
        eventually(lambda: not is_alive(old.pid) and not is_alive(old.supervisor))
        terminal.see("Roost restarted")
        assert waiting_since(machine) == since
        terminal.answer("Create a.txt?", "y")
        terminal.see("Written.")
    assert repo.read("a.txt") == "new\n"


def test_two_first_starts_share_one_service_and_stop_ends_everything(machine, model, repo):
    assert machine.run("daemon", "status").stdout == "not running\n"
    model.will(call("Bash", command="echo $$ > pid; echo began-$?; sleep 600"), say("Back."))
    with ExitStack() as stack:
        busy, idle = (
            stack.enter_context(machine.terminal(*a))
            for a in (("go", "--allowedTools", "Bash,Edit"), ())
        )
        busy.see("began-0")
        idle.see("context")
        service = supervised(machine)
        assert f"pid {service.pid}, 2 sessions" in machine.run("daemon", "status").stdout

        assert machine.run("daemon", "stop").stdout == "stopped\n"
        assert not any(map(is_alive, (service.pid, service.supervisor, repo.read("pid"))))
        busy.see("The background service was stopped")
        assert machine.service is None

        busy.type("again\r")
        busy.see("Back.")
        assert greet(machine, Hello(PROTOCOL + 1, this_build(), "stop"))["state"] == "stopping"


def test_the_output_cap_holds_while_no_worker_is_alive(machine, model, repo):
    model.will(
        call(
            "Bash",
            command=f"{WAITING_COMMAND}; head -c 100000000 /dev/zero; touch finished",
        )
    )
    with machine.terminal("go", "--allowedTools", "Bash,Edit") as terminal:
        terminal.see("began-0")
    service = supervised(machine)
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in (service.supervisor, service.pid):
            os.kill(pid, number)
    repo.write("go-on", "")
    eventually((repo / "finished").exists)
    assert [path.stat().st_size for path in machine.paths.projects.rglob("output")] == [64 << 20]
