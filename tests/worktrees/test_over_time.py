"""What must still hold once a session, its worktree or its settings have moved on."""

import logging
from pathlib import Path

from roost.app.protocol.topics.conversation import Compact
from roost.app.protocol.topics.fleet import DeleteRow, Reply, RestoreRow
from tests.kit import call, say
from tests.kit.service import watching


def test_work_is_kept_after_a_move_between_worktrees_and_a_compaction(roost, model, repo, caplog):
    caplog.set_level(logging.INFO)
    first, second = (repo / f".roost/worktrees/{name}" for name in ("first", "second"))
    model.will(
        call("Write", file_path="a", content="first"),
        call("ExitWorktree", action="keep"),
        call("EnterWorktree", name="second"),
        say("Moved."),
        say("A summary that names no worktree."),
    )
    with watching(roost) as me:
        row = me.dispatch("work", "-w", "first", "--allowedTools", "Edit")
        row = me.sees(row, state="done", detail="Moved.")
        me.open(resume=row.log)
        me.request(Compact(row.session))
        (Path(row.worktree) / "b").write_text("mine, since it last looked")

        assert me.request(DeleteRow(row.id, me.launch())).is_deleted
        assert not Path(row.worktree).exists() and row.worktree in caplog.text
        me.request(RestoreRow(me.launch(), row.id))
    assert (Path(row.worktree) / "b").read_text() == "mine, since it last looked"
    assert (first / "a").read_text() == "first" and row.worktree.startswith(str(second))


def test_what_i_allow_for_good_in_a_worktree_outlives_it(roost, model, repo):
    model.will(call("Bash", command="mkdir one"), say("Made."))
    with watching(roost) as me:
        row = me.dispatch("work", "-w", "first")
        me.answer(row, me.sees(row, state="blocked").question.dialog.choices[1].id)
        row = me.sees(row, state="done")
        assert me.request(DeleteRow(row.id, me.launch())).is_deleted
        assert not Path(row.worktree).exists()

        model.will(call("Bash", command="mkdir two"), say("Made."))
        row = me.sees(me.dispatch("work", "-w", "second"), state="done")
    assert Path(row.worktree, "two").is_dir()


def test_a_session_gets_neither_the_workers_variables_nor_old_ones(roost, model, repo, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Another project")
    show = call("Bash", command="echo author=$GIT_AUTHOR_NAME old=$OLD")
    model.will(*[show, say("Shown.")] * 3)
    repo.write(".roost/settings.json", {"env": {"OLD": "set"}})
    with watching(roost) as me:
        row = me.sees(me.dispatch("show", "--allowedTools", "Bash"), state="done")
        assert model.last.results[-1]["content"] == "author= old=set"

        repo.write(".roost/settings.json", {})
        me.sees(me.dispatch("show", "--allowedTools", "Bash"), state="done")
        assert model.last.results[-1]["content"] == "author= old="
        me.request(Reply(row.id, "again", me.launch()))
        me.until(lambda: len(model.last.results) == 2)
        assert model.last.results[-1]["content"] == "author= old="
