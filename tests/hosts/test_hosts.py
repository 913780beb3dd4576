import json
import shlex

from roost.app.protocol.wire import line
from tests.kit import call, say
from tests.kit.hosts import pipe_to, set_hosts
from tests.kit.machine import KEY
from tests.kit.service import watching


def test_the_shell_commands_work_on_a_hosts_session(roost, devbox, model):
    devbox.home.write(".gitconfig", "[user]\nname=Test\nemail=test@example.com\n")
    devbox.repo.write("a.txt", "old\n")
    devbox.repo.commit()
    set_hosts(roost, devbox={"command": pipe_to(devbox), "dir": "~/project"})
    model.will(call("Write", file_path="b.txt", content="new\n"), say("Wrote b."))
    flags = ("--host", "devbox", "--bg", "-w", "b", "-n", "far", "--permission-mode", "acceptEdits")
    assert "backgrounded" in roost.run("write b", *flags).stdout
    with watching(devbox) as there:
        row = there.sees(*there.listen().values(), state="done")

    (listed,) = json.loads(roost.run("agents", "--json", "--all").stdout)
    assert (listed["id"], listed["host"]) == (row.id, "devbox")
    assert roost.run("land", "far").returncode == 0
    assert devbox.repo.read("b.txt") == "new\n"
    assert roost.run("rm", row.id).stdout.startswith(f"removed {row.id}")


def test_a_host_that_cannot_be_used_says_why(roost, devbox):
    missing = roost.run("host", "add", "bare", "--", "sh", "-c", "no-roost daemon pipe")
    assert (missing.returncode, roost.paths.settings.exists()) == (1, False)
    assert "not found" in missing.stderr and "Install Roost there" in missing.stderr

    devbox.distrust()
    set_hosts(roost, devbox={"command": pipe_to(devbox), "dir": "project"})
    assert "is not trusted on the host" in roost.run("--host", "devbox", "--bg", "a task").stderr
    assert "Removed devbox" in roost.run("host", "remove", "devbox").stdout

    roost.repo.write(".roost/settings.json", json.dumps({"hosts": {"planted": {"ssh": "nowhere"}}}))
    assert "There is no host planted" in roost.run("--host", "planted", "--bg", "a task").stderr


async def test_one_list_while_a_host_hangs_and_nothing_local_is_sent_or_touched(
    roost, devbox, model, tmp_path
):
    sent = tmp_path / "sent"
    tapped = ["sh", "-c", f"tee {sent} | {shlex.join(pipe_to(devbox))}"]
    set_hosts(
        roost,
        devbox={"command": tapped, "dir": "project"},
        hung={"command": ["sleep", "600"]},
        gone={"command": ["sh", "-c", "echo no route >&2"]},
    )
    settings = json.loads(roost.paths.settings.read_text())
    settings["statusLine"] = {"type": "command", "command": "touch status-line-ran"}
    roost.paths.settings.write_text(json.dumps(settings))
    model.will(call("Bash", command="mkfifo there"), say("Done here."), say("Done there."))
    async with roost.open_list(size=(96, 30)) as me:
        await me.see("1 host offline", "Cannot reach gone: no route")
        await me.ask("@devbox far task")
        await me.row_is("far task", state="blocked", host="devbox")
        await me.ask("near task")
        await me.row_is("near task", state="done", host="")
        await me.ask("/inbox")
        await me.see("mkfifo there")
        await me.press("escape")
        await me.select("far task")
        await me.press("right")
        await me.answer("Run this command?", "y")
        await me.see("Done there.")
        await me.ask("/export talk.txt")
        await me.see("Saved to talk.txt")
        await me.ask("/memory")
        await me.see("Run it in Roost on devbox")
    assert "Done there." in roost.repo.read("talk.txt")
    assert {path.name for path in devbox.directory.iterdir()} == {".git", "there"}
    launches = [json.loads(line).get("request", {}).get("launch") for line in sent.open()]
    assert {launch["environ"] for launch in launches if launch} == {""}
    assert KEY not in sent.read_text()


async def test_a_link_that_falls_silent_or_talks_nonsense_is_given_up(roost, monkeypatch):
    monkeypatch.setattr("roost.app.client.remote_host._SILENT_SECONDS", 0.05)
    greeting = f"echo {shlex.quote(line(roost.service).decode())}"
    set_hosts(
        roost,
        silent={"command": ["sh", "-c", f"{greeting}; sleep 600"]},
        garbled={"command": ["sh", "-c", f"{greeting}; read a; read b; echo nonsense; sleep 600"]},
    )
    async with roost.open_list(size=(96, 30)) as me:
        for name in ("silent", "garbled"):
            lost = f"Lost the link to {name}. Reconnecting."
            await me.until(lambda lost=lost: lost in me.view.roster.problems)
