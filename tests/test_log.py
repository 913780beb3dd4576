import errno
import json
import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roost.app.engine.history import History
from roost.app.engine.log import Log, LogError
from roost.app.model.request import encode_request
from roost.app.model.table import Model
from roost.app.protocol.records import Prompted, ThinkingDropped
from roost.widgets.render import markdown
from tests.kit import call, reply, say, use
from tests.kit.history import store_conversation
from tests.kit.strictness import check


def test_a_torn_log_is_reported_once_and_appended_after(roost, model):
    roost.perform(call("Glob", pattern="*"))
    (log,) = roost.logs
    assert log.stat().st_mode & 0o777 == 0o600
    torn = log.read_bytes() + b'{"type":"prompt.sent","text":"half a li'
    log.write_bytes(torn)

    model.will(say("Second."), say("Third."))
    assert (
        f"damaged and was skipped (line {len(torn.splitlines())} "
        in roost.run("-p", "-c", "two \u2028 lines").stderr
    )
    assert roost.run("-p", "-c", "three").stderr == ""
    assert log.read_bytes().startswith(torn + b"\n")
    assert len(model.last.body["messages"]) == 7 and "two \u2028 lines" in model.last.text


def test_a_closed_log_is_free_while_a_starting_child_shares_its_descriptor(tmp_path):
    log = Log(path := tmp_path / "log.jsonl", create=True)
    with subprocess.Popen("cat", stdin=subprocess.PIPE, pass_fds=[log._descriptor]):
        log.close()
        Log(path, create=False).close()


def test_a_closed_conversation_does_not_wait_in_memory_for_a_collection(machine):
    store_conversation(machine, messages=8)
    history = History(machine.logs[0], create=False)
    assert len(history.context.messages) == 8
    history.close()
    assert not history.context.messages


def test_records_and_fields_from_a_later_version_survive(roost, model):
    roost.perform()
    (log,) = roost.logs
    *records, last = map(json.loads, log.read_text().splitlines())
    future = {"type": "from.the.future", "id": 99, "parent": last["id"]}
    log.write_text(
        before := "".join(json.dumps(r) + "\n" for r in (*records, last | {"new": 1}, future))
    )
    model.will(say("OK."))
    assert roost.run("-p", "-c", "more").stderr == ""
    assert json.loads(log.read_text().removeprefix(before).splitlines()[0])["parent"] == 99
    assert len(model.last.body["messages"]) == 3


def test_a_newer_format_is_refused_untouched(roost):
    roost.perform()
    (log,) = roost.logs
    log.write_text(newer := log.read_text().replace('"version":1', '"version":2'))
    assert "newer Roost" in roost.run("-p", "-c", "more").stderr
    assert log.read_text() == newer


def test_a_log_has_one_writer(roost):
    roost.perform()
    owner = History(roost.logs[0], create=False)
    assert "in use by another Roost process" in roost.run("-p", "-c", "more").stderr
    owner.close()


def crash_during_the_first_command(roost, repo, *, interactive):
    roost.perform(
        reply(use("Bash", command="echo x >> first"), use("Bash", command="echo x >> second"))
    )
    (log,) = roost.logs
    kept = log.read_text().partition('{"type":"call.ended"')[0]
    log.write_text(kept.replace('"interactive":false', f'"interactive":{json.dumps(interactive)}'))
    (repo / "second").unlink()


async def test_after_a_crash_a_started_call_is_unknown_and_an_unstarted_one_runs(
    roost, model, repo
):
    crash_during_the_first_command(roost, repo, interactive=True)
    model.will(say("Carried on."))
    async with roost.open("-c", "--allowedTools", "Bash,Edit") as me:
        await me.see("outcome unknown", "Carried on.")
    assert (repo.read("first"), repo.read("second")) == ("x\n", "x\n")


def test_a_killed_scripts_turn_is_closed_rather_than_resumed(roost, repo):
    crash_during_the_first_command(roost, repo, interactive=False)
    results = roost.perform(flags=("-c", "--allowedTools", "Bash,Edit"))
    assert [result["is_error"] for result in results] == [True, True]
    assert repo.read("first") == "x\n" and not (repo / "second").exists()


def test_a_full_disk_is_named_and_no_call_runs_unrecorded(roost, model, repo, monkeypatch):
    write = os.write

    def write_until_full(descriptor, data):
        if b'"call.started"' in bytes(data):
            return write(descriptor, data[:20])
        if bytes(data).startswith(b'd","call"'):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(descriptor, data)

    monkeypatch.setattr(os, "write", write_until_full)
    model.will(call("Bash", command="touch ran"))
    assert "No space left on device" in roost.run("-p", "go", "--allowedTools", "Bash,Edit").stderr
    assert not (repo / "ran").exists()
    assert roost.perform(flags=("-c",))[0]["is_error"]


def test_whatever_lines_are_lost_the_history_is_one_that_the_api_accepts(roost, tmp_path):
    roost.perform(
        reply(use("Glob", pattern="*"), use("Bash", command="true")), call("Read", file_path="nope")
    )
    roost.perform(call("Glob", pattern="*"), flags=("-c",))
    lines = roost.logs[0].read_bytes().splitlines()

    @settings(max_examples=200)
    @given(st.sets(st.sampled_from(range(len(lines)))))
    def holds(lost):
        (path := tmp_path / "damaged.jsonl").write_bytes(
            b"\n".join(
                line[:9] if n in lost and b"context.prefix" not in line else line
                for n, line in enumerate(lines)
            )
        )
        history = History(path, create=False)
        for record in (Prompted("next"), ThinkingDropped()):
            history.apply(record)
        history.close()
        check(
            json.loads(
                encode_request(history.context.prompt(None), Model("any"), {}, fast=False).data
            )
        )

    holds()


async def test_a_long_conversation_costs_only_what_is_on_screen(roost, model, monkeypatch):
    session = store_conversation(roost, messages=2000)
    rendered = []
    original = markdown.markdown_rows
    monkeypatch.setattr(markdown, "markdown_rows", lambda *a: rendered.append(a) or original(*a))
    model.will(say("Still here."))
    async with roost.open("-r", session) as me:
        await me.see("Answer 499")
        await me.ask("one more")
        await me.see("Still here.")
        assert len(rendered) < 60 and len(list(me.app.session.transcript)) < 200
        await me.press("ctrl+home")
        await me.see("Describe a task.", "> Question 0")
        assert "waiting" not in me.screen

    assert len(model.last.body["messages"]) == 2001
    calls = [entry for entry in me.app.session.transcript if hasattr(entry, "ended")]
    assert len(calls) == 500 and all(entry.ended for entry in calls)


async def test_a_sync_that_failed_does_not_pass_for_done(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr("roost.app.engine.log._flush_to_disk", fail)
    log = Log(tmp_path / "log.jsonl", create=True)
    log.append(Prompted("keep this"))
    for _ in range(2):
        with pytest.raises(LogError, match="Cannot save"):
            await log.sync()
    log.close()
