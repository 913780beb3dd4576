import os

from roost.app.repo import snapshots
from roost.app.repo.snapshots import Change

ODD = os.fsdecode(b"-caf\xc3\xa9 *\n[1].txt")


async def test_a_snapshot_holds_the_whole_tree_and_disturbs_nothing(repo, checkout):
    repo.write("hidden.ini", "old\n")
    repo.commit("More")
    repo.git("update-index", "--assume-unchanged", "--skip-worktree", "hidden.ini")
    repo.write("hidden.ini", "edited\n")
    repo.write("app.py", "staged\n")
    repo.git("add", "app.py")
    repo.write("app.py", "unstaged\n")
    repo.write(ODD, b"\0\xff")
    repo.write(".env", "ignored")
    repo.write("big.bin", "x" * 2000)
    repo.git("init", "vendor")
    index, status = (repo / ".git/index").read_bytes(), repo.git("--no-optional-locks", "status")

    taken = await snapshots.take(checkout, "rewind/one/1", largest_untracked=1000)

    assert await snapshots.changes(checkout, taken.head, taken.commit) == [
        Change(ODD, "added"),
        Change("app.py", "changed"),
        Change("hidden.ini", "changed"),
    ]
    assert (taken.too_large, taken.repositories) == (("big.bin",), ("vendor",))
    assert await snapshots.read(checkout, taken.commit, ODD) == b"\0\xff"
    assert await snapshots.read(checkout, taken.commit, ".env") is None
    assert (repo / ".git/index").read_bytes() == index
    assert (repo.git("status"), repo.git("stash", "list")) == (status, "")

    await snapshots.forget(checkout, "rewind/one")
    assert repo.git("for-each-ref", "refs/roost") == ""


async def test_only_the_named_files_are_restored(repo, checkout):
    repo.write("run.sh", "#!/bin/sh\n").chmod(0o755)
    before = await snapshots.take(checkout)
    (repo / "run.sh").unlink()
    repo.write("app.py", "mine\n")
    repo.write("deep/new.txt", "new\n")

    await snapshots.restore(checkout, before.commit, ["run.sh", "deep/new.txt"])

    assert os.access(repo / "run.sh", os.X_OK)
    assert not (repo / "deep").exists()
    assert repo.read("app.py") == "mine\n"


async def test_a_repository_without_commits_has_snapshots_too(machine, launch):
    machine.repo.git("init", "empty")
    machine.repo.write("empty/a.txt", "a")
    checkout = snapshots.Checkout.at(machine.repo / "empty", launch)
    taken = await snapshots.take(checkout)
    assert (taken.head, await snapshots.read(checkout, taken.commit, "a.txt")) == (None, b"a")


async def test_later_snapshots_follow_both_the_files_and_the_index(repo, checkout):
    os.utime(repo / ".git/index", (1, 1))
    first = await snapshots.take(checkout)
    repo.write("app.py", "print('two')\n")
    second = await snapshots.take(checkout)
    repo.write(".env", "tracked after all")
    repo.git("add", "--force", ".env")
    third = await snapshots.take(checkout)
    assert await snapshots.changes(checkout, first.tree, second.tree) == [
        Change("app.py", "changed")
    ]
    assert await snapshots.changes(checkout, second.tree, third.tree) == [Change(".env", "added")]
