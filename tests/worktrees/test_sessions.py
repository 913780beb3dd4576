import shutil
import subprocess

import pytest

from roost.app.protocol.topics.fleet import DeleteRow, Reply, RestoreRow
from tests.kit import call, eventually, needs, say
from tests.kit.folder import Folder
from tests.kit.service import watching

EDITS = ("--allowedTools", "Bash,Edit")


@pytest.fixture
def tree(repo):
    return repo / ".roost/worktrees/fix"


def where(roost, *flags):
    return roost.perform(call("Bash", command="pwd"), flags=(*EDITS, *flags))[-1]["content"].strip()


def test_a_session_returns_to_its_worktree_but_a_copy_does_not(roost, model, repo, tree):
    roost.perform(call("Bash", command="mkdir src && cd src"), flags=("-w", "fix", *EDITS))
    session = roost.logs[-1].stem
    assert "locked" not in repo.git("worktree", "list")
    assert where(roost, "-r", session) == str(tree / "src")
    assert where(roost, "-r", session, "--fork-session") == str(repo.path)

    pointer = (tree / ".git").read_text()
    (tree / ".git").write_text(f"gitdir: {repo / '.git'}\n")
    refused = roost.run("-p", "go", "-r", session)
    assert refused.returncode == 1
    assert "its git metadata leads to another checkout" in refused.stderr

    (tree / ".git").write_text(pointer)
    shutil.rmtree(tree)
    assert where(roost, "-r", session) == str(repo.path)
    assert f"The worktree {tree} no longer exists" in str(model.last.body)


def test_a_folder_that_cannot_have_a_worktree_says_so(roost, home, repo):
    roost.directory = Folder(home / "plain").path
    done = roost.run("-p", "go", "-w")
    assert (done.returncode, roost.logs) == (1, [])
    assert "is not in a git repository" in done.stderr
    home.git("init", "plain")
    assert "has no commit yet" in roost.run("-p", "go", "-w").stderr
    assert "--tmux needs --worktree" in roost.run("--tmux").stderr


def test_the_model_enters_and_leaves_but_drops_no_work(roost, model, repo, home, tree):
    repo.git("worktree", "add", str(home / "mine"))
    results = roost.perform(
        call("ExitWorktree", action="keep"),
        call("EnterWorktree", path=str(home / "mine")),
        call("EnterWorktree", name="fix"),
        call("Write", file_path="draft.txt", content="draft\n"),
        call("ExitWorktree", action="remove"),
        call("ExitWorktree", action="keep"),
        call("Bash", command="pwd"),
        call("EnterWorktree", path=".roost/worktrees/fix"),
        call("ExitWorktree", action="remove", discard_changes=True),
    )
    nowhere, outside, _, _, refused, _, pwd, _, removed = (r["content"] for r in results)
    assert "not in a worktree" in nowhere
    assert "needs approval" in outside
    assert "It has 1 uncommitted file" in refused
    assert pwd.strip() == str(repo.path)
    assert not tree.exists()

    restored = roost.run(*removed.rpartition("roost ")[2].split())
    assert restored.returncode == 0, restored.stderr
    assert (tree / "draft.txt").read_text() == "draft\n"


async def test_quitting_removes_a_clean_worktree_and_asks_about_any_other(roost, model, repo, tree):
    async with roost.open("-w", "fix") as me:
        await me.ask("/exit")
        await me.until(lambda: me.app._farewell)
    assert (tree.exists(), repo.branches) == (False, ["main"])
    assert repo.git("for-each-ref", "refs/roost") == ""

    model.will(call("Write", file_path="draft.txt", content="draft\n"), say("Drafted."))
    async with roost.open("-w", "fix", *EDITS) as me:
        await me.ask("draft it")
        await me.see("Drafted.")
        await me.ask("/clear")
        await me.stop_seeing("Drafted.")
        await me.ask("/exit")
        await me.see("It has 1 uncommitted file.")
        await me.answer("Keep the worktree fix?", "escape")
        await me.ask("/exit")
        await me.answer("Keep the worktree fix?", "2")
        await me.until(lambda: me.app._farewell)
    assert not tree.exists()
    assert roost.run(*me.app._farewell.rpartition("roost ")[2].split()).returncode == 0
    assert (tree / "draft.txt").read_text() == "draft\n"


async def test_i_am_asked_before_a_session_goes_on_without_its_worktree(roost, model, repo, tree):
    where(roost, "-w", "fix")
    (tree / ".git").write_text("not a pointer")
    async with roost.open("-r", roost.logs[-1].stem, *EDITS) as me:
        await me.ask("carry on")
        await me.answer("Go on without the worktree?", "n")
        await me.see("Mend the worktree")
        model.will(call("Write", file_path="here.txt", content=""), say("Written."))
        await me.ask("carry on anyway")
        await me.answer("Go on without the worktree?", "y")
        await me.see("Written.")
    assert (repo / "here.txt").exists()
    assert (tree / ".git").read_text() == "not a pointer"


def test_rm_prints_its_override_and_restore_undoes_it(roost, model, repo, tree):
    model.will(call("Write", file_path="draft.txt", content="draft\n"), say("Drafted."))
    assert roost.run("--bg", "draft it", "-w", "fix", "-n", "draft", *EDITS).returncode == 0
    eventually((tree / "draft.txt").exists)
    refused = roost.run("rm", "draft")
    assert refused.returncode == 1
    override = (refused.stdout + refused.stderr).rpartition("roost ")[2].split()
    assert roost.run(*override).returncode == 0
    assert (tree.exists(), repo.branches) == (False, ["main"])
    assert roost.run("restore", "draft").returncode == 0
    assert (tree / "draft.txt").read_text() == "draft\n"


def test_a_restored_session_follows_its_work_when_its_place_was_taken(roost, model, tree):
    def run(row, command):
        model.will(call("Bash", command=command), say(f"Ran {command}."))
        me.request(Reply(row.id, "go on", me.launch()))
        return me.sees(row, summary=f"Ran {command}.")

    with watching(roost) as me:
        first = run(me.dispatch("", "-w", "fix", *EDITS), "touch first")
        assert me.request(DeleteRow(first.id, me.launch())).is_deleted
        second = run(me.dispatch("", "-w", "fix", *EDITS), "git mv app.py b.py")
        Folder(tree).git("commit", "-m", "Rename")
        restored = me.request(RestoreRow(me.launch(), first.id)).row
        assert (restored.worktree, restored.branch) == (f"{tree}-2", "worktree-fix-2")
        run(first, "mv first moved")
        assert "Your worktree has moved" in str(model.last.body)
        assert (tree.with_name("fix-2") / "moved").exists()

        me.request(DeleteRow(second.id, me.launch()))
        refusal = me.until(lambda: me.rows[second.id].not_deleted)
        assert refusal.startswith("It has 1 unpushed commit") and "--discard-unpushed" in refusal
        me.sees(second, state="done", is_loaded=False)
        assert run(second, "true").not_deleted == ""


def test_tmux_runs_the_session_with_my_environment_not_its_servers(
    machine, model, tree, tmp_path_factory
):
    needs("tmux")
    machine.env["TMUX_TMPDIR"] = str(tmp_path_factory.mktemp("t"))
    stale = {name: machine.env[name] for name in ("PATH", "HOME", "TMUX_TMPDIR", "SHELL")}

    def tmux(*arguments):
        env = stale | {"FLAVOUR": "stale"}
        return subprocess.run(["tmux", *arguments], env=env, capture_output=True, text=True).stdout

    tmux("new-session", "-d", "-s", "earlier")
    model.will(call("Bash", command='echo "[$FLAVOUR]" > flavour.txt'), say("Noted."))
    try:
        with machine.terminal("-w", "fix", *EDITS, "--tmux", "note it") as terminal:
            terminal.see("Noted.")
            assert "project-fix-" in tmux("list-sessions")
    finally:
        tmux("kill-server")
    assert (tree / "flavour.txt").read_text() == "[]\n"
