import os
import shlex
import signal
import time

from roost.app.cli.machines import Machines
from roost.app.client.transcript import Transcript
from roost.app.config.runtime import Runtime
from roost.app.line.narrator import Narrator
from roost.app.protocol.link import Link
from roost.app.protocol.records import Noticed, Prompted
from roost.app.protocol.topics.fleet import ListRows
from roost.app.protocol.wire import line
from tests.kit import say
from tests.kit.hosts import pipe_to, set_hosts
from tests.kit.listener import listening
from tests.kit.service import watching
from tests.kit.waiting import eventually


async def test_i_go_on_working_here_while_a_host_is_frozen(roost, devbox, model, tmp_path):
    model.will(say("Done there."), say("Done here."))
    pid = tmp_path / "pid"
    command = f"echo $$ > {pid}; exec {shlex.join(pipe_to(devbox))}"
    set_hosts(roost, devbox={"command": ["sh", "-c", command], "dir": "project"})
    for machine, task in ((devbox, "far task"), (roost, "near task")):
        with watching(machine) as service:
            service.sees(service.dispatch(task), state="done")
    async with roost.open_list(size=(96, 30)) as me:
        far = await me.row_is("far task", host="devbox")
        os.kill(int(pid.read_text()), signal.SIGSTOP)
        await me.select("far task")
        await me.press("right")
        await me.select("near task")
        await me.press("right")
        await me.until(lambda: me.app.session and me.app.session.is_attached)
        await me.see("Done here.")
        assert not me.view.roster.rows[far.id].is_offline


def test_only_one_shell_command_waits_for_a_dead_host(roost, monkeypatch, capsys, tmp_path):
    tries = tmp_path / "tries"
    greeting = shlex.quote(line(roost.service).decode().strip())
    set_hosts(roost, hung={"command": ["sh", "-c", f"echo >> {tries}; echo {greeting}; sleep 600"]})
    monkeypatch.setattr("roost.app.cli.machines._LISTING_SECONDS", 0.3)
    monkeypatch.setattr("os.environ", roost.env)

    def list_rows():
        machines = Machines(lambda: Link.dial(Runtime(roost.paths)))
        assert machines.request(ListRows()) == []
        machines.hang_up()
        return capsys.readouterr().err

    assert "Cannot reach hung: it did not answer" in list_rows()
    assert "hung is left out" in list_rows() and tries.read_text() == "\n"

    (mark,) = (roost.paths.cache / "hosts").iterdir()
    os.utime(mark, (time.time() - 60,) * 2)
    assert "hung is left out" in list_rows()
    # It greets, so the check in the background takes it to be back.
    eventually(lambda: not mark.exists())


def test_line_mode_tells_me_of_a_hosts_sessions_when_it_answers(roost, devbox, model):
    model.will(say("Done there."))
    with watching(devbox) as there:
        there.sees(there.dispatch("far task"), state="done")
    set_hosts(roost, devbox={"command": pipe_to(devbox)})
    with listening(roost, "agents") as me:
        me.hear("1. far task", "on devbox")


def test_line_mode_does_not_repeat_a_notice_after_a_reconnection():
    def transcript(*notices):
        fresh = Transcript()
        for record in (Prompted("land it"), *(Noticed("info", text) for text in notices)):
            fresh.apply(record)
        return fresh

    narrator = Narrator()
    assert "Landed." in narrator.read(transcript("Landed."))
    assert narrator.read(transcript("Landed.", "Undone.")) == ["Undone."]
