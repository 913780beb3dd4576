"""What the worker does for its own health."""

import asyncio
import gc
import sys
import weakref
from contextlib import closing

import pytest

from roost.app.daemon import supervision
from roost.app.daemon.collector import is_due
from roost.app.model.client import load_sdk
from tests.kit import call, eventually, say


def test_a_crowd_is_stopped_for_garbage_only_in_a_lull_or_when_it_must_be():
    few, crowd = 12_000, 100_000
    assert is_due(few, 2_000, 1, is_lull=False) and is_due(few, 0, 1.06, is_lull=False)
    assert not is_due(few, 500, 1.04, is_lull=True)
    assert not is_due(crowd, 50_000, 3, is_lull=False) and not is_due(crowd, 0, 3, is_lull=True)
    assert is_due(crowd, 500, 1, is_lull=True)
    assert is_due(crowd, 100_000, 1, is_lull=False) and is_due(crowd, 0, 5, is_lull=False)


def test_nothing_holds_on_to_a_session_that_has_ended(roost, model, me):
    load_sdk().result()  # What exists during that import is never collected.
    model.will(call("Bash", command="true"), say("Done."))
    row = me.sees(me.dispatch("go", "--allowedTools", "Bash"), state="done")
    session = weakref.ref(roost.host.session(row.session))
    roost.in_engine(roost.host.unload(row.session))
    eventually(lambda: gc.collect() >= 0 and session() is None)


def test_a_worker_whose_loop_hangs_hands_its_sessions_to_a_new_supervisor(
    roost, model, me, monkeypatch
):
    def start_supervisor(runtime, sessions):
        sys.exit(list(sessions))

    model.will(say("Done."))
    row = me.sees(me.dispatch("go"), state="done")
    monkeypatch.setattr(supervision, "_STAND_BY_SECONDS", 0)
    monkeypatch.setattr(supervision, "ensure_service", start_supervisor)
    with closing(asyncio.new_event_loop()) as hung, pytest.raises(SystemExit) as started:
        supervision.Supervision(roost.host, roost.runtime)._stand_by(hung)
    assert started.value.code == [row.log]
