"""Many sessions in one repository, and many terminals on one session."""

import json
from pathlib import Path

import pytest

from roost.app.protocol.topics import fleet as f
from tests.kit import call, say

EDITING = ("--permission-mode", "acceptEdits")


@pytest.fixture
def committed(repo):
    repo.write("a.txt", "old\n")
    repo.commit()


def write_a_note(request):
    """Each session does the same, whatever the order in which their requests arrive."""
    steps = call("EnterWorktree"), call("Write", file_path="note", content="new\n"), say("Done.")
    return steps[len(request.results)]


def test_twenty_dispatches_at_once_each_get_a_worktree(committed, me, model, repo):
    model.will(*[write_a_note] * 60)
    for number in range(20):
        me.link.send(f.Dispatch(me.launch(*EDITING), f"task {number}"))
    me.until(lambda: [row.state for row in me.rows.values()] == ["done"] * 20)

    assert len({row.branch for row in me.rows.values()}) == 20
    assert all(Path(row.worktree, "note").exists() for row in me.rows.values())
    assert not (repo / "note").exists() and not repo.git("status", "--porcelain")


def test_no_delete_loses_work(committed, roost, me, model):
    model.will(*[write_a_note] * 3)
    row = me.sees(me.dispatch("take a note", *EDITING), state="done")
    note = Path(row.worktree, "note")
    assert json.loads(roost.run("agents", "--json").stdout)[0]["cwd"] == row.worktree
    assert me.request(f.Fork(row.session)).place == "runs in the origin tree"

    refused = roost.run("rm", row.id)
    assert refused.returncode == 1 and refused.stdout.startswith(f"kept {row.id}\n")
    assert row.worktree in me.sees(row, is_loaded=False).not_deleted and note.exists()

    override = refused.stdout.rpartition("roost ")[2].split()
    assert roost.run(*override).returncode == 0 and not note.parent.exists()
    assert roost.run("restore", row.id).returncode == 0 and note.read_text() == "new\n"

    model.will(call("Read", file_path="note"), say("Still there."))
    me.request(f.Reply(row.id, "is it there?", me.launch()))
    me.sees(row, summary="Still there.", worktree=row.worktree, not_deleted="")
    assert "new" in model.last.results[-1]["content"]


def test_outside_a_repository_a_session_edits_in_place(roost, me, model, home):
    roost.directory = home.write("plain/keep", "").parent
    model.will(call("Write", file_path="note", content="new\n"), say("Done."))
    row = me.sees(me.dispatch("take a note", *EDITING), state="done", repository="", worktree="")
    assert me.request(f.DeleteRow(row.id, me.launch())).is_deleted
    assert home.read("plain/note") == "new\n"


async def test_two_terminals_share_one_session_and_its_question(roost, me, model):
    model.will(call("Bash", command="make"), say("Made."))
    row = me.sees(me.dispatch("build it"), state="blocked")
    with roost.terminal("-r", row.session) as first:
        first.see("Run this command?")
        async with roost.open("-r", row.session) as second:
            await second.answer("Run this command?", "y")
            await second.see("Made.")
        first.see("Made.")
        assert "Run this command?" not in first.screen
        me.sees(row, state="done", client_pid=first.process.pid)
    assert len(me.rows) == len(roost.logs) == 1
