import os
import re
import signal

import pytest

from roost.app.config.errors import RoostError
from roost.app.protocol.topics.fleet import DeleteRow, StopRow
from roost.app.protocol.topics.landing import Land, UndoLanding
from tests.kit import call, eventually, is_alive, say
from tests.kit.service import watching
from tests.kit.systems import SED_IN_PLACE
from tests.landing.conftest import finished_task, rewrite


def subjects(repo, branch="main"):
    return repo.git("log", "--format=%s", branch).split("\n")[:-1]


def test_sessions_land_in_order_beside_my_own_edits_and_can_be_undone(roost, me, repo, home, task):
    settings = {"worktree": {"setup": "echo $PWD >> ~/set-up"}, "land": {"check": "test -f .env"}}
    home.write(".roost/settings.json", settings)
    repo.commit_file(".worktreeinclude", ".env\n")
    repo.write(".env", "KEY=1")
    first, _ = task("first", rewrite(2, "roses"))
    second, tree = task("second", rewrite(18, "violets") + " && git commit -qam Violets")
    own_tip, start = tree.head, repo.head
    repo.write(".gitignore", ".env\nmine\n")

    done = roost.run("land", "first", "second", "first")

    assert done.returncode == 0, done.stdout
    assert done.stdout.count("Landed 1 commit on main") == done.stdout.count("passed.") == 2
    assert "Nothing to land" in done.stdout
    assert subjects(repo)[:2] == ["Violets", "first"]
    assert "roses" in repo.read("poem.txt")
    assert (tree.head, repo.git("status", "--short")) == (repo.head, " M .gitignore\n")
    assert home.read("set-up").count("/.landing-") == 2
    assert home.read("set-up").count("\n") == 4
    assert ".landing" not in repo.git("worktree", "list")
    me.sees(second, landing="landed")

    assert "main has moved" in roost.run("land", "--undo", "first").stderr
    assert roost.run("land", "--undo", "first", "second").returncode == 0
    assert (repo.head, tree.head) == (start, own_tip)
    assert repo.git("status", "--short") == " M .gitignore\n"
    assert "no landing to undo" in roost.run("land", "--undo").stderr
    me.sees(first, landing="")


def test_a_conflict_or_a_failed_check_goes_back_to_the_session(roost, me, model, repo, home, task):
    home.write(".roost/settings.json", {"land": {"check": "! grep bug poem.txt"}})
    buggy, _ = task("buggy", rewrite(18, "a bug"))
    late, _ = task("late", rewrite(2, "violets"))
    start = repo.commit_file("poem.txt", repo.read("poem.txt").replace("line 2\n", "roses\n"))

    model.will(call("Bash", command=f"{SED_IN_PLACE} s/bug/fix/ poem.txt"), say("Fixed."))
    refused = roost.run("land", "buggy")
    assert (refused.returncode, repo.head) == (1, start)
    assert "ended with exit code 1.\na bug" in refused.stdout
    me.sees(buggy, detail="Fixed.", state="done")
    assert "a bug" in model.last.text

    model.will(say("I will rebase."))
    mixed = roost.run("land", "late", "buggy")
    assert mixed.returncode == 1
    assert f"{late.id} Not landed. It conflicts with main in poem.txt." in mixed.stdout
    assert f"{buggy.id} Landed 2 commits" in mixed.stdout
    me.sees(late, detail="I will rebase.")
    assert "<<<<<<<" in model.last.text


def test_my_files_are_never_overwritten(roost, repo, task):
    start = repo.head
    task("edits", rewrite(2, "roses"))
    task("adds", "echo theirs > .env && git add -f .env")
    repo.write("poem.txt", "my draft")
    repo.write(".env", "mine")

    refused = roost.run("land", "edits", "adds")
    assert (refused.returncode, refused.stdout.count("would be overwritten")) == (1, 2)
    assert (repo.head, repo.read("poem.txt"), repo.read(".env")) == (start, "my draft", "mine")

    repo.git("switch", "-c", "feature")
    assert "Nothing was checked" in roost.run("land", "edits").stdout
    assert (subjects(repo)[0], repo.head, repo.read("poem.txt")) == ("edits", start, "my draft")
    assert roost.run("land", "--undo").returncode == 0
    assert subjects(repo) == ["Start"]


def test_files_that_git_itself_would_overwrite_are_kept_too(me, repo, task):
    repo.git("config", "filter.outputs.clean", "sed /^Out/d")
    repo.commit_file(".gitattributes", "poem.txt filter=outputs\n")
    start = repo.commit_file("data/one")
    row, _ = task("tidy", f"{rewrite(2, 'roses')}; echo two > data/one; echo x > notes")
    repo.write("poem.txt", notebook := repo.read("poem.txt") + "Out: an hour's results\n")
    repo.write("notes/monday", "mine")
    repo.git("add", ".")
    (repo.path / "data").rename(repo.path / "elsewhere")
    (repo.path / "data").symlink_to("elsewhere")

    refusal = me.request(Land(row.id, me.launch())).message

    assert refusal.startswith("Your own data, notes/monday, poem.txt would be overwritten")
    assert (repo.head, repo.read("poem.txt")) == (start, notebook)
    assert repo.read("notes/monday") == "mine"


def test_work_in_a_merge_commit_lands_and_outlives_an_undo(me, repo, task):
    row, tree = task("verses", rewrite(2, "roses") + " && git commit -qam Roses")
    repo.commit_file("first")
    tree.git("merge", "--no-commit", "main")
    tree.commit_file("adapted", "to what main did")
    start = repo.commit_file("second")

    assert me.request(Land(row.id, me.launch())).has_succeeded
    assert repo.read("adapted") == tree.read("adapted") == "to what main did"
    assert me.request(DeleteRow(row.id, me.launch())).is_deleted

    landed = repo.head
    repo.write(".git/MERGE_HEAD", start)
    with pytest.raises(RoostError, match="unfinished"):
        me.request(UndoLanding(me.launch()))
    repo.git("merge", "--abort")
    kept = me.request(UndoLanding(me.launch())).split()[-1].rstrip(".")
    assert (repo.head, repo.git("rev-parse", kept).strip()) == (start, landed)
    assert kept.startswith("refs/")


def test_commits_that_the_remote_has_are_not_rewritten(me, repo, task):
    row, tree = task("verses", "touch roses")
    repo.git("update-ref", "refs/remotes/origin/main", pushed := tree.commit_file("theirs"))
    repo.commit_file("mine")
    assert me.request(Land(row.id, me.launch())).has_succeeded
    assert pushed in repo.git("rev-list", "main")


def test_an_undone_landing_does_not_come_back_under_later_work(me, model, repo, task):
    regretted, _ = task("regretted", "touch weeds")
    me.request(Land(regretted.id, me.launch()))
    later, _ = task("later", "touch roses")
    me.request(UndoLanding(me.launch()))

    model.will(lambda asked: call("Bash", command=re.search("git rebase --onto .*", asked.text)[0]))
    model.will(say("Taken out."))
    assert "has been undone" in me.request(Land(later.id, me.launch())).message
    me.sees(later, detail="Taken out.", state="done")
    assert me.request(Land(later.id, me.launch())).has_succeeded
    assert subjects(repo) == ["later", "Start"]


def test_what_was_never_shown_or_would_be_left_behind_does_not_land(me, model, repo, task):
    def refusal():
        model.will(say("I see."))
        message = me.request(Land(row.id, me.launch())).message
        eventually(lambda: not model.steps)
        return message

    row, tree = task("vendor", "truncate -s 11M download.iso")
    assert "download.iso is over 10 MiB" in refusal()
    (tree.path / "download.iso").unlink()
    tree.git("-c", "protocol.file.allow=always", "submodule", "add", str(repo.path), "lib")
    tree.write("lib/poem.txt", "patched")
    assert "lib is a submodule with uncommitted changes" in refusal()
    tree.git("-C", "lib", "commit", "-am", "Patch")
    assert "Push that first" in me.request(Land(row.id, me.launch())).message
    tree.git("-C", "lib", "push", "origin", "HEAD:patched")
    assert me.request(Land(row.id, me.launch())).has_succeeded


def test_a_working_session_lands_after_its_turn_unless_it_is_stopped(roost, me, model, repo):
    for name in ("finishes", "stopped"):
        model.will(held := call("Write", file_path=name, content=""), say("Done."))
        held.hold_at = "Write"
        row = me.dispatch("go", "-w", name, "-n", name, "--allowedTools", "Edit")
        with roost.start("land", name) as landing:
            me.sees(row, landing="queued", state="working")
            if name == "stopped":
                me.request(StopRow(row.id))
            held.release()
            assert landing.wait() == (name == "stopped")
    assert subjects(repo) == ["finishes", "Start"]


def test_a_landing_survives_the_workers_death(machine, model, repo, home):
    check = "test -f ~/pid || { echo $$ > ~/pid; sleep 600; }"
    home.write(".roost/settings.json", {"land": {"check": check}})
    with watching(machine) as me:
        finished_task(me, model, "roses", rewrite(2, "roses"))
    with machine.start("land", "roses") as landing:
        first_check = eventually(lambda: (home / "pid").exists() and home.read("pid"))
        os.kill(machine.service.pid, signal.SIGKILL)
        assert landing.wait() == 0, landing.communicate()
    assert subjects(repo) == ["roses", "Start"]
    assert ".landing" not in repo.git("worktree", "list")
    assert not is_alive(first_check)
