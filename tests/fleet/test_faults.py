"""A fleet on the real supervisor and worker."""

import json
import os
import signal

from roost.app.protocol.topics import fleet as f
from tests.kit import call, eventually, is_alive, say
from tests.kit.service import watching

COMMAND = "sh step.sh"


def listed(machine):
    return json.loads(machine.run("agents", "--json", "--all").stdout)


def test_a_fleet_survives_the_loss_of_its_supervisor_and_then_its_worker(machine, model, repo):
    repo.write("step.sh", "exec < gate; echo $CLAUDE_JOB_DIR >> ran; cat")
    # Each command waits on the pipe, which costs nothing, until the test opens and closes it.
    os.mkfifo(repo / "gate")
    gate = os.open(repo / "gate", os.O_RDWR)
    model.will(*[lambda r: say("Done.") if r.results else call("Bash", command=COMMAND)] * 50)
    first_starts = [machine.start("--bg", "go", "--allowedTools", "Bash") for _ in range(2)]
    assert all(process.communicate()[0].startswith("backgrounded") for process in first_starts)
    with watching(machine) as me:
        for _ in range(23):
            me.link.send(f.Dispatch(me.launch("--allowedTools", "Bash"), "go"))
        job = me.request(f.Exec(me.launch(), "sh step.sh; echo finished"))
        eventually(lambda: (repo / "ran").exists() and len(repo.read("ran").split()) == 26)
    assert [entry["state"] for entry in listed(machine)] == ["working"] * 26

    before = machine.service
    os.kill(before.supervisor, signal.SIGKILL)
    eventually(lambda: machine.service.supervisor not in (None, before.supervisor))
    os.kill(before.pid, signal.SIGKILL)
    eventually(lambda: not is_alive(before.pid))
    with watching(machine) as me:
        me.until(lambda: sum(row.is_loaded for row in me.rows.values()) == 26)
        os.close(gate)
        me.until(lambda: [row.state for row in me.rows.values()] == ["done"] * 26)
        assert me.rows[job.id].summary == "finished"
        assert not any(row.state == "failed" for row in me.history)
    assert "no new message" in model.last.text
    assert len(ran := repo.read("ran").split()) == len(set(ran)) == 26


def test_the_supervisor_can_be_swapped_and_rows_deleted_while_the_service_is_down(machine, model):
    assert listed(machine) == [] and machine.service is None
    model.will(held := say("Slow", hold_at="Slow"))
    id = machine.run("--bg", "go").stdout.split()[2]
    eventually(held.is_held.is_set)
    before = machine.service
    assert "running already" in machine.run("daemon", "run").stderr

    assert machine.run("daemon", "stop", "--any", "--keep-workers").returncode == 0
    eventually(lambda: not is_alive(before.supervisor))
    with machine.start("daemon", "run") as foreground, machine.start("daemon", "logs") as logs:
        assert "Supervising worker" in foreground.stderr.readline()
        assert any("Serving" in line for line in logs.stdout)
        logs.terminate()
        assert machine.service.pid == before.pid and listed(machine)[0]["state"] == "working"
        machine.run("daemon", "stop", "--any")
        assert foreground.wait() == 0

    assert listed(machine)[0]["state"] == "stopped"
    assert machine.run("rm", id).returncode == 0 and listed(machine) == []
