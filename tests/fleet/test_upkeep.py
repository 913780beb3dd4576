"""What the worker does for its own health."""

import asyncio
import gc
import sys
from contextlib import closing

import pytest

from roost.app.daemon import supervision
from roost.app.daemon.collector import Collector
from tests.kit import say


@pytest.mark.parametrize(
    ("sessions", "is_at_work", "enough"), [(200, False, 103), (25, True, 106), (200, True, 201)]
)
def test_a_crowd_at_work_is_seldom_stopped_for_garbage(monkeypatch, sessions, is_at_work, enough):
    collected_at = []
    monkeypatch.setattr(gc, "set_threshold", lambda *_: None)
    monkeypatch.setattr(gc, "collect", lambda: collected_at.append(sys.getallocatedblocks()))
    collector = Collector()
    for size in range(100, enough + 1):
        monkeypatch.setattr(sys, "getallocatedblocks", lambda size=size: size)
        collector.collect_if_grown(sessions=sessions, is_at_work=is_at_work)
    assert collected_at == [enough]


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
