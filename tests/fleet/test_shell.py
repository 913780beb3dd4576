"""Background sessions from the command line."""

import json
import os
import re
import sys

import pytest

from roost.app.protocol.topics.fleet import FindRow
from tests.kit import call, eventually, is_alive, say


def listed(machine, *arguments):
    return json.loads(machine.run("agents", "--json", *arguments).stdout)


def test_i_start_a_task_look_in_on_it_and_clear_it_away(roost, me, model, repo, home):
    model.will(call("Bash", command="sh -c 'echo $$ > pid; echo began; sleep 600'"))
    started = roost.run("--bg", "run the tests", "-n", "test-run")
    id = re.match(r"backgrounded · ([0-9a-f]{8}) · test-run\n", started.stdout)[1]
    assert f"roost attach {id}" in started.stdout
    row = me.sees(me.request(FindRow(id)), state="blocked")
    assert listed(roost) == [
        {
            "id": id,
            "cwd": str(repo.path),
            "kind": "background",
            "startedAt": int(row.created * 1000),
            "state": "blocked",
            "costUsd": round(row.cost, 6),
            "conflicts": [],
            "sessionId": row.session,
            "name": "test-run",
            "status": "waiting",
            "waitingFor": "permission prompt",
        }
    ]
    assert listed(roost, "--cwd", str(home / "elsewhere")) == []

    me.answer(row, "yes")
    eventually(lambda: roost.run("logs", "test-r").stdout.endswith("began\n"))
    assert roost.run("kill", id).stdout == f"stopped {id}\n"
    assert not is_alive(repo.read("pid"))
    assert listed(roost) == [] and listed(roost, "--all")[0]["state"] == "stopped"

    assert roost.run("rm", id).stdout == f"removed {id}\nTo undo: roost restore {id}\n"
    assert me.listen() == {} and len(roost.logs) == 1
    assert roost.run("restore").stdout.startswith(f"{id}  test-run")
    assert roost.run("restore", id).stdout == f"restored {id}\n"
    assert roost.run("respawn", id).stdout == f"respawned {id}\n"
    me.sees(row, state="idle", is_loaded=True, name="test-run")
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--bg", "-p", "go"], "--bg and -p cannot be combined"),
        (["--exec", "true"], "--exec needs --bg"),
        (["--bg", "go", "--tools", "Nope"], "there is no tool 'Nope'"),
        (["--bg", "go", "-n", " "], "The name is empty"),
        (["--bg", "go", "--dangerously-skip-permissions"], "Bypass mode"),
        (["stop", "nobody"], "No session matches 'nobody'"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(roost, me, arguments, complaint):
    done = roost.run(*arguments)
    assert done.returncode == 1 and complaint in done.stderr
    assert me.listen() == {} and roost.logs == []


def test_nothing_starts_in_an_untrusted_folder_or_when_turned_off(roost, me, home):
    home.write(".roost/settings.json", '{"disableAgentView": true}')
    assert "disableAgentView" in roost.run("--bg", "go").stderr
    roost.distrust()
    assert "is not trusted" in roost.run("--bg", "go").stderr
    assert me.listen() == {}


def test_a_session_in_a_terminal_is_listed_with_its_clients_pid(roost, me):
    me.open()
    (entry,) = listed(roost)
    assert (entry["kind"], entry["status"], entry["pid"]) == ("interactive", "idle", os.getpid())


def test_a_session_is_listed_before_its_row_is_on_disk(roost, me):
    roost.paths.jobs.write_text("in the way of every row")
    session = me.open()
    assert [entry["sessionId"] for entry in listed(roost)] == [session]


def test_shell_commands_load_nothing_heavy(roost, model):
    model.will(say("Done."))
    roost.command = [sys.executable, "-X", "importtime", *roost.command]
    for arguments in (["--bg", "go", "-n", "quick"], ["agents", "--json"], ["logs", "quick"]):
        done = roost.run(*arguments)
        heavy = r"\| +(asyncio|textual|inspect|hashlib|subprocess|urllib\.parse)$"
        assert done.returncode == 0 and not re.findall(heavy, done.stderr, re.MULTILINE)
