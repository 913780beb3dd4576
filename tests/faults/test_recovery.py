"""Faults that the random run would meet only by luck, each brought about on purpose."""

import errno
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import msgspec
import pytest

from roost.app.config.errors import RoostError
from roost.app.config.files import replace_file
from roost.app.config.launch import OWNER
from roost.app.engine.branch import read_branch
from roost.app.engine.features.resumption import Resumption
from roost.app.engine.log import Log, LogError
from roost.app.protocol import records as r
from roost.app.protocol.topics import fleet as f
from roost.app.protocol.usage import Spend
from roost.app.tools.shell.job import Job
from tests.kit import eventually, say, use
from tests.kit.service import watching


def no_room(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@contextmanager
def service(machine):
    with machine.shared_engine(), watching(machine) as me:
        yield me


def finished_row(machine, me):
    machine.model.will(say("First."))
    return me.sees(me.dispatch("one"), state="done")


def log_behind_the_rows_back(row, *records):
    """As if the worker had died before it could act on them, or save the row."""
    log = Log(Path(row.log), create=False)
    log.load()
    for record in records:
        log.append(record)
    log.close()


def test_a_record_that_finds_no_room_is_written_before_the_next(tmp_path, monkeypatch):
    log, write = Log(tmp_path / "log.jsonl", create=True), os.write

    def all_but_the_newline(descriptor, data):
        return write(descriptor, data[:-1]) if len(data) > 1 else no_room()

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", all_but_the_newline)
        with pytest.raises(LogError, match="No space left"):
            log.append(r.Prompted("refused"))
        log.append(r.Reminded("held"), may_hold=True)
        assert len(log.page().records) == 1 and log.path.read_bytes() == b""
    log.append(r.Prompted("taken"))
    log.close()
    found = read_branch(log.path).records()
    assert [(record.id, record.text) for record in found] == [(1, "held"), (2, "taken")]


def test_no_work_starts_without_its_row_and_a_row_is_saved_once_there_is_room(
    machine, model, monkeypatch
):
    with service(machine) as me:
        row, store = finished_row(machine, me), machine.host.fleet.roster.store
        with monkeypatch.context() as patch:
            patch.setattr(store, "save", no_room)
            me.request(f.Pin(row.id, True))
            with pytest.raises(RoostError, match="No space left"):
                me.dispatch("two")
        eventually(lambda: [row.is_pinned for row in store.load()] == [True])
    assert len(model.requests) == 1


def test_a_prompt_that_a_crash_left_in_the_queue_is_shown_and_then_sent(machine, model):
    with service(machine) as me:
        row = finished_row(machine, me)
    log_behind_the_rows_back(row, r.Queued("two"))
    model.will(say("Second."))
    with service(machine) as me:
        me.sees(row, state="failed")
        me.open(resume=row.log, reconnect=True)
        me.sees(row, state="done", detail="Second.")
    assert "two" in model.last.text


def test_a_saved_reply_is_sent_once_even_if_the_row_never_learns_of_it(machine, model):
    with service(machine) as me:
        row = msgspec.structs.replace(finished_row(machine, me), saved_replies=("two",))
    model.will(say("Second."))
    for _ in range(2):
        machine.host.fleet.roster.store.save(row)
        with service(machine) as me:
            me.open(resume=row.log, reconnect=True)
            me.sees(row, state="done", detail="Second.", saved_replies=())
    assert model.last.text.split().count("two") == 1


def test_a_command_whose_output_cannot_be_saved_still_gives_its_status(roost, monkeypatch):
    start = Job.start

    def start_with_nowhere_to_write(folder, *rest):
        folder.mkdir(parents=True)
        (folder / "output").symlink_to("gone/output")
        return start(folder, *rest)

    monkeypatch.setattr(Job, "start", start_with_nowhere_to_write)
    told = roost.use("Bash", command="echo lost; exit 3")
    assert "Exit code 3" in told and "could not be saved" in told


def test_a_crash_leaves_no_half_written_file_and_no_command_that_cannot_be_stopped(
    machine, model, repo, monkeypatch
):
    with service(machine) as me:
        row = finished_row(machine, me)
    write = use("Write", file_path="a.txt", content="new") | {"id": "toolu_cut"}
    asked = r.Replied(row.model, [write], "tool_use", Spend(), 1)
    log_behind_the_rows_back(row, r.Prompted("two"), asked, r.CallStarted("toolu_cut"))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda *_: None)
        replace_file(repo / "a.txt", b"ne")
    assert repo.git("status", "--short")
    (shell := Path(row.log).with_suffix("") / "shell").mkdir(parents=True, exist_ok=True)
    model.will(say("Second."))

    with (
        subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE, env={OWNER: str(shell)}) as command,
        service(machine) as me,
    ):
        me.request(f.StopRow(row.id))
        assert command.poll() is not None
        me.open(resume=row.log, reconnect=True)
        me.sees(row, state="done", detail="Second.")
    assert "outcome is unknown" in model.last.results[0]["content"]
    assert repo.git("status", "--short") == ""


def test_news_that_comes_while_a_session_loads_starts_no_second_turn(machine, model, monkeypatch):
    async def report_a_command(feature, *, by_user):
        feature.session.wake("The build has ended.")

    with service(machine) as me:
        row = finished_row(machine, me)
    log_behind_the_rows_back(row, r.Prompted("two"))
    monkeypatch.setattr(Resumption, "preparing", report_a_command)
    model.will(say("Second."))
    with service(machine) as me:
        me.open(resume=row.log, reconnect=True)
        me.sees(row, state="done", detail="Second.")
    assert len(model.requests) == 2 and "The build has ended." in model.last.text
