import os
import shutil
import subprocess
from pathlib import Path

import pytest

from roost.app.config.files import unlock
from roost.app.protocol.topics.worktrees import Worktree
from roost.app.repo import ownership
from roost.app.repo.deletion import Delete, delete_worktrees
from roost.app.repo.sweep import sweep
from roost.app.repo.trash import restore_worktrees
from tests.kit.folder import Folder
from tests.worktrees.kit import SESSION


@pytest.fixture
def delete(launch):
    async def delete(worktree, **how):
        (disposal,) = await delete_worktrees([worktree], launch, Delete(SESSION, **how))
        return disposal

    return delete


def overrides(disposal):
    words = disposal.override.split()
    return {
        flag[2:].replace("-", "_"): value
        for flag, value in zip(words[::2], words[1::2], strict=True)
    }


def contents(folder):
    return {
        str(path.relative_to(folder.path)): (path.read_bytes(), os.access(path, os.X_OK))
        for path in folder.path.rglob("*")
        if path.is_file()
    }


async def test_everything_in_a_deleted_worktree_comes_back(repo, home, launch, make, delete):
    home.git("clone", "project", "library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(home / "library"), "lib")
    repo.git("config", "filter.strip.clean", "head -1")
    repo.commit_file(".gitattributes", "*.ipynb filter=strip\n")
    repo.commit_file(".worktreeinclude", ".env\n")
    repo.write(".env", "SHARED=1")
    repo.write("api/.env", "SHARED=1")
    worktree, tree = await make()
    tree.git("-c", "protocol.file.allow=always", "submodule", "update", "--init")
    inner_tip = Folder(tree / "lib").commit_file("only-here.txt")
    tip = tree.commit_file("committed.txt")
    tree.write("app.py", "staged\n")
    tree.git("add", "app.py")
    tree.write("app.py", "unstaged\n")
    (tree / "committed.txt").unlink()
    tree.write("new dir/é.sh", "#!/bin/sh\n").chmod(0o755)
    tree.write("plot.ipynb", "code\noutput\n")
    tree.write("api/.env", "EDITED=1")
    tree.write("data/local.db", b"\0rows")
    tree.git("init", "vendor")
    tree.write("vendor/patch.c", "")
    before, status = contents(tree), tree.git("status", "--short", "--branch")
    tree.write("node_modules/cache.js", "").parent.chmod(0o555)
    (tree / "link.db").symlink_to(home / "library")

    refused = await delete(worktree, from_shell=True)
    assert refused.outcome == "kept"
    assert "6 uncommitted files and 1 unpushed commit" in refused.message
    removed = await delete(worktree, from_shell=True, **overrides(refused))

    assert removed.outcome == "removed"
    assert "Moved to the trash: api, data, lib, plot.ipynb, vendor." in removed.message
    assert removed.message.endswith("roost restore 5e551011")
    assert os.listdir(repo / ".roost/worktrees") == [".gitignore"]
    assert (repo.branches, repo.git("stash", "list")) == (["main"], "")
    assert (home / "library/app.py").exists()

    repo.git("gc", "--prune=now")
    assert await restore_worktrees(SESSION, launch) == [f"Restored the worktree {tree.path}."]
    assert contents(tree) == before
    assert tree.git("status", "--short", "--branch") == status
    assert (tree.head, Folder(tree / "lib").head) == (tip, inner_tip)
    assert await restore_worktrees(SESSION, launch) == []


async def test_uncommitted_files_stop_rm_but_not_the_keys(make, delete):
    worktree, tree = await make()
    tree.write("draft.txt", "")
    refused = await delete(worktree, from_shell=True)
    assert (refused.outcome, refused.override) == ("kept", f"--force-remove-worktree {worktree.id}")
    (remains := tree.path.with_name(".removed-0123456789ab")).mkdir()
    assert (await delete(worktree)).outcome == "removed"
    assert not remains.exists()


async def test_unpushed_commits_keep_it_until_that_very_tip_is_named(repo, launch, make, delete):
    worktree, tree = await make()
    on_branch = tree.commit_file("a.txt")
    tree.git("switch", "--detach", "main")
    assert "1 unpushed commit" in (await delete(worktree)).message
    tree.commit_file("b.txt")
    stale = overrides(await delete(worktree, force_remove_worktree=worktree.id))
    detached = tree.commit_file("c.txt")
    refused = await delete(worktree, **stale)
    assert "3 unpushed commits" in refused.message
    assert (await delete(worktree, **overrides(refused))).outcome == "removed"

    await make()
    (said,) = await restore_worktrees(SESSION, launch)
    assert said == f"Restored the worktree {tree.path}-2, since {tree.path} is taken."
    assert Folder(Path(f"{tree.path}-2")).head == detached
    assert repo.git("rev-parse", "worktree-fix-2").strip() == on_branch


async def test_work_that_was_pushed_or_squashed_in_is_safe(repo, origin, make, delete):
    pushed, tree = await make("pushed")
    tree.commit_file("a.txt")
    tree.git("push", "origin", "HEAD")
    assert (await delete(pushed, from_shell=True)).outcome == "removed"

    squashed, tree = await make("squashed")
    tree.commit_file("app.py", "two\n")
    tree.commit_file("b.txt")
    repo.git("merge", "--squash", squashed.branch)
    repo.git("commit", "-m", "Squashed")
    repo.commit_file("app.py", "three\n")
    tree.commit_file("after.txt")
    assert (await delete(squashed)).outcome == "kept"
    tree.git("reset", "--hard", "HEAD~")
    assert (await delete(squashed, from_shell=True)).outcome == "removed"


async def test_a_worktree_in_use_is_kept_whatever_is_forced(repo, make, delete):
    worktree, tree = await make()

    async def reason(**how):
        disposal = await delete(worktree, force_remove_worktree=worktree.id, **how)
        assert (disposal.outcome, disposal.override) == ("kept", None)
        return disposal.message

    assert "Another session" in await reason(live={str(tree / "sub")})
    holds = [ownership.Hold.on(worktree) for _ in range(2)]
    holds[0].release()
    assert "locked" in repo.git("worktree", "list")
    assert "Another session" in await reason()
    holds[1].release()
    repo.git("worktree", "lock", "--reason", "on a USB stick", worktree.path)
    assert "on a USB stick" in await reason()
    repo.git("worktree", "unlock", worktree.path)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["sh", "-c", "cat; :"], cwd=tree.path, bufsize=0, **pipes) as shell:
        shell.stdin.write(b"ready\n")
        shell.stdout.readline()
        assert "cat (pid" in await reason()
    assert (await delete(worktree)).outcome == "removed"


async def test_what_is_not_roosts_to_remove_stays(repo, launch, make, delete):
    worktree, tree = await make()
    assert (await delete(worktree, finished={worktree.path})).outcome == "left"

    repo.git("worktree", "remove", worktree.path)
    gone = await delete(worktree)
    assert (gone.outcome, repo.branches) == ("left", ["main", "worktree-fix"])

    repo.git("worktree", "add", worktree.path, "worktree-fix")
    assert "Roost did not make it" in (await delete(worktree)).message
    assert (await ownership.examine(tree.path, repo.path, launch)).maker == "user"

    shutil.rmtree(repo / ".git/worktrees")
    assert (
        await delete(worktree)
    ).message == f"The folder {tree.path} stays: git no longer knows it."
    assert (tree / "app.py").exists()


async def test_a_folder_in_no_repository_goes_to_the_trash(repo, launch, make, delete):
    worktree, tree = await make()
    shutil.rmtree(repo / ".git")
    before, shared = contents(tree), {"finished": {worktree.path}}
    assert (await delete(worktree, **shared)).outcome == "left"
    forced = {"from_shell": True, "force_remove_worktree": worktree.id}
    assert (await delete(worktree, **shared, **forced)).outcome == "kept"
    assert (await delete(worktree, from_shell=True)).outcome == "kept"
    assert (await delete(worktree)).outcome == "removed"
    assert not tree.path.exists()
    await restore_worktrees(SESSION, launch)
    assert contents(tree) == before


async def test_a_hooks_folder_is_removed_only_by_a_hook(home, launch, delete):
    worktree = Worktree(str(home.write("svn/a.txt", "mine").parent), "svn", "hook")

    async def hook(path):
        shutil.rmtree(path)

    assert "no WorktreeRemove hook" in (await delete(worktree)).message
    assert (await delete(worktree, hook=hook, from_shell=True)).outcome == "kept"
    assert (await delete(worktree, hook=hook)).outcome == "removed"
    await restore_worktrees(SESSION, launch)
    assert home.read("svn/a.txt") == "mine"


async def test_nothing_is_deleted_if_it_cannot_be_saved(repo, home, launch, make, delete):
    worktree, tree = await make()
    tree.write("local.db", "rows")
    before = contents(tree)
    for obstacle in (repo.write(".git/refs/roost", ""), home.write(".roost/trash", "")):
        refused = await delete(worktree)
        assert (refused.outcome, contents(tree)) == ("kept", before)
        assert "could not be removed" in refused.message
        obstacle.unlink()

    dirty, other = await make("other")
    other.commit_file("a.txt")
    (kept,) = await delete_worktrees([worktree, dirty], launch, Delete(SESSION))
    assert (kept.path, contents(tree)) == (dirty.path, before)


async def test_the_sweep_frees_dead_locks_and_removes_only_when_told_to(repo, launch, make):
    made = {
        name: (await make(name, "asked" if name == "asked" else "background"))[0]
        for name in ("spare", "dirty", "recent", "asked", "crashed", "mine")
    }
    Folder(Path(made["dirty"].path)).write("draft.txt", "")
    unlock(ownership.Hold.on(made["crashed"])._descriptor)
    repo.git("worktree", "lock", made["mine"].path)
    for name in made.keys() - {"recent"}:
        os.utime(made[name].git_folder, (0, 0))
    repository = ownership.repository_of(made["spare"], launch)

    await sweep(repository, launch, None)
    assert repo.git("worktree", "list").count("locked") == 1
    assert len(repository.registered()) == 6
    await sweep(repository, launch, 30)
    assert [name for name, tree in made.items() if not Path(tree.path).exists()] == ["spare"]


async def test_a_sparse_worktree_is_saved_whole_and_comes_back_sparse(repo, launch, make, delete):
    repo.commit_file("web/index.html")
    repo.commit_file("docs/guide.md")
    repo.write(".roost/settings.json", {"worktree": {"sparsePaths": ["web"]}})
    worktree, tree = await make(sparse_paths=["web"])
    tree.write("web/index.html", "edited\n")
    tree.write("elsewhere/new.txt", "outside the cone\n")
    before = contents(tree)
    assert (await delete(worktree)).outcome == "removed"
    saved = repo.git("for-each-ref", "--format=%(refname)", "refs/roost/saved").strip()
    assert repo.git("diff", "--name-only", "main", saved) == "elsewhere/new.txt\nweb/index.html\n"
    await restore_worktrees(SESSION, launch)
    assert contents(tree) == before
