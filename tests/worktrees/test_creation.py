import asyncio
import os
import shutil
import socket

import pytest

from roost.app.config.errors import RoostError
from roost.app.repo import bases


async def test_a_new_worktree_has_its_branch_and_the_files_it_needs(repo, make):
    repo.commit_file(".worktreeinclude", "\ufeff.env\r\nnotes.txt\r\napp.py\r\n")
    repo.commit_file("web/index.html")
    repo.commit_file("docs/guide.md")
    repo.write("web/.env", "SECRET=1")
    repo.write("local.db", "ignored, but not listed")
    repo.write("node_modules/left-pad.js", "")

    worktree, tree = await make(
        "team/fix", symlink_directories=["node_modules"], sparse_paths=["web"]
    )

    assert tree.path == repo / ".roost/worktrees/team+fix"
    assert tree.git("branch", "--show-current") == "worktree-team+fix\n"
    assert (worktree.base, worktree.base_branch) == (repo.head, "main")
    assert tree.read("web/.env") == "SECRET=1"
    assert (tree / "node_modules").readlink() == repo / "node_modules"
    assert not (tree / "local.db").exists()
    assert not (tree / "docs").exists()
    assert (repo / "docs/guide.md").exists()
    assert repo.git("status", "--short") == tree.git("status", "--short") == ""

    repo.write("notes.txt", "listed, but not ignored")
    _, second = await make("")
    assert not (second / "notes.txt").exists()
    assert not (second / ".roost").exists()


async def test_the_base_is_the_remotes_branch_unless_mine_is_ahead(repo, origin, make):
    theirs = origin.commit_file("theirs.txt")
    origin.git("push")
    repo.git("switch", "-c", "feature")
    mine = repo.commit_file("mine.txt")

    assert (await make("fresh"))[1].head == theirs
    assert (await make("here", base_ref="head"))[1].head == mine

    origin.commit_file("later.txt")
    origin.git("push")
    assert (await make("same-day"))[1].head == theirs

    repo.git("switch", "main")
    repo.git("merge", "origin/main")
    landed = repo.commit_file("landed.txt")
    assert (await make("after-landing"))[1].head == landed


async def test_a_silent_remote_is_given_up_on(repo, make, monkeypatch):
    monkeypatch.setattr(bases, "_FETCH_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        repo.git("remote", "add", "origin", f"http://127.0.0.1:{silent.getsockname()[1]}/x.git")
        assert (await make())[1].head == repo.head


@pytest.mark.parametrize(
    ("name", "ref"),
    [
        ("#7", "pull/7"),
        ("https://example.invalid/a/b/-/merge_requests/7/diffs", "merge-requests/7"),
    ],
)
async def test_a_pull_request_is_fetched(origin, make, name, ref):
    tip = origin.commit_file("proposal.txt")
    origin.git("push", "origin", f"HEAD:refs/{ref}/head")
    worktree, tree = await make(name)
    assert (worktree.name, tree.head) == ("pr-7", tip)
    assert (await make("pr-7"))[1].head == tip
    with pytest.raises(RoostError, match="Could not fetch #8 from origin"):
        await make("#8")


async def test_a_name_is_reopened_and_starts_afresh_only_if_nothing_is_lost(repo, origin, make):
    _, tree = await make()
    newer = repo.commit_file("newer.txt")
    assert (await make())[1].head == newer

    mine = tree.commit_file("mine.txt")
    repo.commit_file("newest.txt")
    assert (await make())[1].head == mine

    tree.git("push", "origin", "HEAD")
    repo.git("merge", "--squash", "worktree-fix")
    repo.git("commit", "-m", "Squashed")
    assert (await make())[1].head == mine
    tree.git("push", "origin", "--delete", "worktree-fix")
    tree.write("draft.txt", "")
    assert (await make())[1].head == mine
    (tree / "draft.txt").unlink()
    assert (await make())[1].head == repo.head

    kept = tree.commit_file("kept.txt")
    shutil.rmtree(tree.path)
    assert (await make())[1].head == kept


async def test_twenty_at_once_each_get_their_own(repo, make):
    made = await asyncio.gather(*(make("task", "background") for _ in range(20)))
    assert len({tree.path for _, tree in made if (tree / "app.py").exists()}) == 20
    assert sorted(repo.branches) == sorted(["main", *(worktree.branch for worktree, _ in made)])


async def test_a_worktree_that_cannot_be_made_leaves_nothing(repo, home, make):
    for name in ("../up", "-x", "a b", "x.lock", "x" * 65):
        with pytest.raises(RoostError, match="cannot name a worktree"):
            await make(name)
    with pytest.raises(RoostError, match=r"\.\./home is not inside the repository"):
        await make(symlink_directories=["../home"])
    assert repo.branches == ["main"]
    assert repo.git("worktree", "list").count("\n") == 1
    assert os.listdir(repo / ".roost/worktrees") == [".gitignore"]

    (repo / ".roost/worktrees/plain").mkdir()
    with pytest.raises(RoostError, match="git there acts on the main checkout"):
        await make("plain")

    shutil.rmtree(repo / ".roost")
    (repo / ".roost").symlink_to(home.path)
    with pytest.raises(RoostError, match=r"\.roost is a symlink"):
        await make()
    assert not (home / "worktrees").exists()


async def test_a_worktree_that_a_crash_left_half_made_is_finished(repo, make):
    worktree, tree = await make("fix")
    git_folder = repo / ".git/worktrees/fix"
    (git_folder / "roost.json").rename(repo / ".git/roost-making.json")
    for missing in (git_folder / "index", tree / "app.py"):
        missing.unlink()

    assert (await make("fix", base_ref="head"))[0] == worktree
    assert tree.git("status", "--short") == "" and (tree / "app.py").exists()
