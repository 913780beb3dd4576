"""Deleting, replacing or syncing a file can wait a second for a busy disk."""

import asyncio
import json
import os
import threading
import traceback

from msgspec.structs import replace

from roost.app.config.files import try_lock, unlock
from roost.app.config.runtime import sign_lock
from roost.app.fleet.bulletin import Bulletin
from tests.kit import call, eventually, say


def test_a_turn_in_a_worktree_never_waits_for_the_disk_on_the_loop(roost, model, me, monkeypatch):
    waits = []

    def watch(operation):
        def watched(*arguments, **options):
            if asyncio._get_running_loop():
                waits.append("".join(traceback.format_stack(limit=6)))
            return operation(*arguments, **options)

        monkeypatch.setattr(os, operation.__name__, watched)

    roost.repo.git("commit", "--allow-empty", "-m", "Start")
    for operation in (os.fsync, os.rmdir):
        watch(operation)
    model.will(
        call("Bash", command="echo hi"), call("Write", file_path="a", content="a"), say("OK")
    )
    me.sees(me.dispatch("go", "-w", "one", "--allowedTools", "Bash,Edit"), state="done")
    assert not waits, waits[0]


def test_the_list_for_scripts_is_current_while_its_file_waits(roost, model, me, monkeypatch):
    def names():
        return [entry["name"] for entry in json.loads(roost.run("agents", "--json").stdout)]

    async def post(name):
        bulletin.note(row.id, replace(row, name=name))

    model.will(say("Done."))
    row = me.sees(me.dispatch("go", "-n", "asked"), state="done")
    bulletin, disk, write = Bulletin(roost.runtime), threading.Event(), Bulletin._write
    sign_lock(lock := try_lock(roost.runtime.worker_lock), os.getpid())
    try:
        roost.in_engine(post("posted"))
        eventually(lambda: names() == ["posted"])
        monkeypatch.setattr(Bulletin, "_write", lambda *given: disk.wait() and write(*given))
        roost.in_engine(post("posted late"))
        assert names() == ["asked"]
        disk.set()
        eventually(lambda: names() == ["posted late"])
    finally:
        disk.set()
        unlock(lock)
