import json
import shutil

from roost.app.client.agents.words import standing
from roost.app.protocol.events import Advised
from roost.app.protocol.topics.fleet import DeleteRow, Preview, Reply, RestoreRow
from roost.app.repo import snapshots
from roost.app.repo.checkout import Checkout
from roost.app.repo.conflicts import Comparer
from tests.kit import say
from tests.kit.folder import Folder
from tests.landing.conftest import POEM, rewrite


def conflicts_of(me, row):
    return {conflict.label: conflict.files for conflict in me.rows[row.id].conflicts}


def test_only_sessions_that_truly_conflict_are_named_and_told_once(roost, me, model, repo, task):
    elsewhere, _ = task("elsewhere", rewrite(18, "far away"))
    roses, _ = task("roses", rewrite(2, "roses") + " && git commit -qam Roses")
    violets, _ = task("violets", rewrite(2, "violets"))

    me.until(lambda: conflicts_of(me, roses) == {"violets": ("poem.txt",)})
    assert conflicts_of(me, violets) == {"roses": ("poem.txt",)}
    listed = {e["name"]: e["conflicts"] for e in json.loads(roost.run("agents", "--json").stdout)}
    assert listed == {"elsewhere": [], "roses": [violets.id], "violets": [roses.id]}

    for row, words in ((roses, "Noted."), (roses, "Still noted."), (violets, "Seen.")):
        model.will(say(words))
        me.request(Reply(row.id, "go on", me.launch()))
        me.sees(row, state="done", detail=words)
        assert model.last.text.count("has changed the same lines as you, in: poem.txt") == 1

    assert roost.run("land", "roses").returncode == 0
    me.until(lambda: conflicts_of(me, violets) == {"main": ("poem.txt",)})
    assert conflicts_of(me, roses) == conflicts_of(me, elsewhere) == {}
    me.sees(roses, files_to_land=0)
    assert standing(me.sees(elsewhere, files_to_land=1)) == ("to land", "accent")

    rival, _ = task("rival", rewrite(18, "nearby"))
    me.until(lambda: conflicts_of(me, elsewhere) == {"rival": ("poem.txt",)})
    me.request(DeleteRow(rival.id, me.launch()))
    me.sees(elsewhere, conflicts=())
    me.until(lambda: rival.session not in repo.git("for-each-ref", "refs/roost/radar"))

    me.request(RestoreRow(me.launch(), rival.id))
    me.sees(rival, state="done", files_to_land=1)
    assert conflicts_of(me, rival) == {"elsewhere": ("poem.txt",)}


async def test_renames_binary_files_and_folders_are_judged_as_git_would(machine, repo, home):
    launch = machine.launch()
    comparer, base = (
        Comparer(Checkout.at(repo.path, launch), None),
        repo.git("rev-parse", "HEAD").strip(),
    )

    async def session(name, files):
        repo.git("worktree", "add", "--detach", str(home / name))
        for path, content in files.items():
            Folder(home / name).write(path, content) if content else (home / name / path).unlink()
        return await comparer.project(await snapshots.take(Checkout.at(home / name, launch)), base)

    renames = await session(
        "a", {"poem.txt": None, "verse.txt": POEM, "x": "file", "é\n.png": b"\0a"}
    )
    edits = await session("b", {"poem.txt": POEM + "more\n", "same.txt": "same"})
    clashes = await session("c", {"x/inner": "folder", "é\n.png": b"\0b", "same.txt": "same"})
    deletes = await session("d", {"poem.txt": None})

    assert await comparer.between(renames, edits) == await comparer.between(edits, clashes) == ()
    assert await comparer.between(renames, clashes) == ("x", "é\n.png")
    assert await comparer.between(edits, deletes) == ("poem.txt",)


def test_an_old_git_turns_the_radar_off_with_a_message(roost, me, model, home, task):
    old = (
        f'#!/bin/sh\ncase "$*" in *merge-tree*) exit 129;; esac\nexec {shutil.which("git")} "$@"\n'
    )
    home.write("bin/git", old).chmod(0o755)
    roost.env["PATH"] = f"{home / 'bin'}:{roost.env['PATH']}"
    model.will(held := say("Done.", hold_at="Done"))
    row = me.dispatch("go", "-w", "old")
    me.request(Preview(row.id))
    held.release()
    me.until(lambda: any("needs git 2.38" in e.text for e in me.events if isinstance(e, Advised)))
