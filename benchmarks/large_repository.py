"""Tools, checkpoints and worktrees in a real repository, with a watch on the worker's loop.

BENCH_REPOSITORY names one of 50,000 files or more, such as Linux. It is cloned, and left as it is.
"""

import os
import sys

from benchmarks import world
from benchmarks.scenarios import scenario
from benchmarks.stages import Stages
from roost.app.protocol.topics import checkpoints
from tests.kit import call, say
from tests.kit.service import watching

_ALLOWED = ("--allowedTools", "Bash,Edit")


def clone(machine):
    if not (source := os.environ.get("BENCH_REPOSITORY")):
        sys.exit("Set BENCH_REPOSITORY to a large git repository.")
    world.name_the_author(machine)
    machine.repo.write(".git/objects/info/alternates", f"{source}/.git/objects\n")
    machine.repo.git("fetch", "--quiet", source, "HEAD")
    machine.repo.git("reset", "--quiet", "--hard", "FETCH_HEAD")
    machine.repo.git("status")


def start(stage, me, name):
    stage.machine.model.will(say("Ready."))
    with stage("dispatch with a worktree"):
        row = me.dispatch(name, "-w", name, "-n", name, *_ALLOWED)
        stage.until(lambda: me.listen()[row.id].state == "done")
    return row


def search(stage, me, row):
    for name, step in {
        "Grep for a rare word": call("Grep", pattern="Copyright.* 1991"),
        "Grep for a common word": call("Grep", pattern="return", output_mode="content"),
        "Grep for the files with it": call("Grep", pattern="return"),
        "Glob for a few files": call("Glob", pattern="**/README*"),
        "Glob for every file": call("Glob", pattern="**/*"),
    }.items():
        stage.turn(name, me, row, step)


@scenario
def large_repository(machine):
    clone(machine)
    stage = Stages(machine, "Large repository")
    machine.model.will(say("Hello."))
    stage.command("-p, one turn", "-p", "hi")
    with watching(machine) as me:
        one, two = (start(stage, me, name) for name in ("one", "two"))
        search(stage, me, one)
        for row in (one, two):
            write = call("Write", file_path="shared.txt", content=f"{row.name}\n")
            stage.turn("a turn that writes, with its checkpoint", me, row, write)
        with stage("the radar, after that turn"):
            stage.until(lambda: me.listen()[two.id].conflicts)
        assert "+two" in stage.command("roost diff", "diff", "two")
        last = me.request(checkpoints.ListCheckpoints(two.session)).prompts[-1]
        with stage("rewind that turn's files"):
            plan = me.request(checkpoints.PlanUndo(two.session, last.prompt))
            me.request(checkpoints.RestoreFiles(two.session, last.prompt, plan.files))
        stage.turn("another write", me, two, call("Write", file_path="two.txt", content="two\n"))
        stage.command("roost land", "land", "one")
        stage.command("roost land, with a rebase", "land", "two")
        assert (machine.repo.read("shared.txt"), machine.repo.read("two.txt")) == ("one\n", "two\n")
        stage.command("roost rm", "rm", "two")
        stage.command("roost restore", "restore", "two")
    return stage.figures()
