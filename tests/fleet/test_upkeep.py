"""What the worker does for its own health."""

import asyncio
import gc
import sys
from contextlib import closing

import pytest

from roost.app.daemon import supervision
from roost.app.daemon.collector import Census, Collector
from tests.kit import say


@pytest.mark.parametrize(
    ("census", "enough"),
    [
        (Census(25, 2_000, is_at_work=False, ended=0), 103),
        (Census(25, 2_000, is_at_work=True, ended=0), 106),
        (Census(1, 20_000, is_at_work=True, ended=5), 401),
        (Census(200, 2_000, is_at_work=True, ended=199), 401),
        (Census(200, 2_000, is_at_work=True, ended=200), 100),
        (Census(200, 2_000, is_at_work=False, ended=0), 401),
        (Census(200, 2_000, is_at_work=False, ended=1), 100),
    ],
)
def test_a_crowd_is_stopped_for_garbage_only_when_it_is_worth_it(monkeypatch, census, enough):
    collected_at = []
    monkeypatch.setattr(gc, "set_threshold", lambda *_: None)
    monkeypatch.setattr(gc, "collect", lambda: collected_at.append(sys.getallocatedblocks()))
    collector = Collector()
    for size in range(100, enough + 1):
        monkeypatch.setattr(sys, "getallocatedblocks", lambda size=size: size)
        collector.collect_if_due(census)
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
