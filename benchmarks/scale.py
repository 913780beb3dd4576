"""The worker at ten times the usual size, with a watch on its loop."""

from pathlib import Path

from benchmarks import world
from benchmarks.scenarios import scenario
from benchmarks.stages import Stages
from roost.app.protocol import requests as q
from roost.app.protocol.topics import checkpoints, conversation, stored
from roost.app.protocol.topics.fleet import Fork, Revive
from tests.kit import call, reply, say, use
from tests.kit.history import store_conversation
from tests.kit.service import watching

_ALLOWED = ("--allowedTools", "Bash,Edit")


@scenario
def long_conversation(machine):
    machine.env["DISABLE_AUTO_COMPACT"] = "1"
    session, model = store_conversation(machine, messages=20_000), machine.model
    machine.repo.write("a.py", "one = 1\n")
    stage = Stages(machine, "20,000 messages")
    with watching(machine) as me:
        with stage("load"):
            row = me.request(Revive(me.launch(), session))
        stage.turn("the first prompt", me, row)
        assert len(model.last.body["messages"]) > 20_000
        reads = [call("Read", file_path="a.py", limit=n + 1) for n in range(5)]
        stage.turn("five tool calls", me, row, *reads)
        with machine.terminal("attach", row.id) as terminal, stage("attach"):
            terminal.see("Done.")
        with stage("/context"):
            assert me.request(conversation.MeasureContext(session))
        with stage("preview in the picker"):
            assert me.request(stored.PreviewStored(row.log))
        assert "Done." in stage.command("roost logs", "logs", row.id)
        with stage("fork"):
            me.request(Fork(session))
        last = me.request(checkpoints.ListCheckpoints(session)).prompts[-1]
        with stage("rewind one prompt"):
            me.request(checkpoints.Rewind(session, last.prompt))
        with stage("compact"):
            me.request(conversation.Compact(session))
        assert "context.compacted" in Path(row.log).read_text()
        stage.command("stop", "stop", row.id)
    model.will(say("Still here."))
    other = store_conversation(machine, messages=20_000)
    assert "Still here." in stage.command("-p --resume", "-p", "hi", "-r", other)
    return stage.figures()


@scenario
def large_payloads(machine):
    stage, repo = Stages(machine, "Large payloads"), machine.repo
    lines = [f"value_{n} = compute({n}, 'a line of an ordinary length')\n" for n in range(200_000)]
    repo.write("large.py", "".join(lines))
    flood = call("Bash", command="yes 'a line of a build log, of a usual length' | head -c 100M")
    machine.model.will(say("Ready."))
    with watching(machine) as me:
        row = me.dispatch("hello", *_ALLOWED, "--settings", '{"worktree": {"bgIsolation": "none"}}')
        with machine.terminal("attach", row.id) as terminal:
            terminal.see("Ready.")
            (output,) = stage.turn("100 MB of command output", me, row, flood)
            assert "build log" in output
            stage.turn(
                "Read the end of 12 MB", me, row, call("Read", file_path="large.py", offset=199_990)
            )
            for name, change in {
                "one line": {"old_string": "value_100000 ", "new_string": "changed "},
                "every line": {"old_string": "compute", "new_string": "call", "replace_all": True},
            }.items():
                edit = call("Edit", file_path="large.py", **change)
                stage.turn(f"Edit {name} of 12 MB", me, row, edit)
            write = use("Write", file_path="new.py", content="".join(lines[:16_000]))
            stage.turn("Write 1 MB", me, row, reply(write, chunk=100))
    assert "changed = call(" in repo.read("large.py")
    machine.model.will(flood, say("Done."))
    stage.command("100 MB of command output, -p", "-p", "go", *_ALLOWED)
    return stage.figures()


@scenario
def many_stored(machine):
    world.store_conversations(machine, 5000)
    stage = Stages(machine, "5,000 stored")
    with watching(machine) as me:
        for name in ("list them for the first time", "list them again"):
            with stage(name):
                assert len(me.request(stored.ListStored(me.launch(), "everywhere"))) > 5000
        with stage("open the latest"):
            me.request(q.Open(me.launch(), q.Target(latest=True)))
    with machine.terminal("--resume") as terminal, stage("the picker"):
        terminal.see("Question 0")
    machine.model.will(say("Found."))
    stage.command("resume by name, -p", "-p", "hi", "-r", "warm", "--fork-session")
    stage.command("roost usage", "usage")
    return stage.figures()


@scenario
def many_rows(machine):
    """Background sessions that were never deleted."""
    world.store_rows(machine, world.store_conversations(machine, 5000, messages=4))
    stage = Stages(machine, "5,000 rows")
    assert stage.command("agents --json", "agents", "--json", "--all").count("sessionId") > 5000
    with machine.terminal("agents") as terminal, stage("open the list"):
        terminal.see("warm")
    machine.model.will(say("Done."), say("Hello."))
    stage.command("--bg", "--bg", "task")
    stage.until(lambda: machine.model.requests)
    stage.command("-p", "-p", "hi")
    stage.command("rm", "rm", "warm")
    return stage.figures()


@scenario
def many_live(machine):
    stage, model = Stages(machine, "200 live"), machine.model
    words = "The cache is keyed by path alone. " * 20
    model.will(*[say(words, pace=5, chunk=4) for _ in range(200)])
    with watching(machine) as me, machine.terminal("agents"):
        with stage("dispatch them all"):
            rows = [me.dispatch(f"task {number}") for number in range(200)]
        stage.command("agents --json", "agents", "--json")
        with stage("stream to the end"):
            stage.until(lambda: {row.state for row in me.listen().values()} == {"done"})
        model.will(*[say("Done.")] * 200)
        with stage("prompt them all at once"):
            for row in rows:
                me.link.send(q.Submit(row.session, "go on"))
            stage.until(lambda: len(model.requests) == 400)
    return stage.figures()
