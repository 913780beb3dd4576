"""What the worker does for its own health."""

import asyncio
import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from roost.app.daemon import collector, supervision
from roost.app.engine.gate import Gate
from roost.app.model.client import load_sdk
from roost.app.protocol.topics.conversation import AskAside
from tests.kit import call, eventually, say
from tests.kit.extensions import hook


@pytest.fixture
def collecting_by_hand(roost, monkeypatch):
    load_sdk().result()  # That import turns the collector back on.
    monkeypatch.setattr(gc, "set_threshold", lambda *_: None)
    monkeypatch.setattr(collector, "_GRACE_SECONDS", 0)
    gc.disable()
    yield collector.Collector(roost.host)
    gc.enable()


def test_an_ended_session_is_freed_with_no_collection(roost, model, me, collecting_by_hand):
    async def tell_the_collector():
        while ended:
            note_end(ended.pop())

    ended, gate = [], roost.host.gate
    note_end, gate.on_session_end = gate.on_session_end, ended.append
    agent = call("Agent", description="Look", prompt="Look", run_in_background=False)
    model.will(call("Bash", command="true"), agent, say("Found."), say("Done."))
    row = me.sees(me.dispatch("go", "--allowedTools", "Bash"), state="done")
    roost.in_engine(roost.host.unload(row.session))
    subagent, main = map(weakref.ref, ended)
    roost.in_engine(tell_the_collector())
    eventually(lambda: not (main() or subagent()))


def test_a_slow_hook_and_a_side_question_outlast_their_sessions(
    roost, model, me, home, collecting_by_hand
):
    wait = "until [ -e ~/go ]; do sleep 0.05; done; echo 'Look again.' >&2; exit 2"
    home.write(".claude/settings.json", {"hooks": {"SubagentStop": [hook(wait, asyncRewake=True)]}})
    agent = call("Agent", description="Look", prompt="Look", run_in_background=False)
    model.will(agent, say("Found."), say("Done."), say("Looked."))
    row = me.sees(me.dispatch("go"), state="done")
    eventually(lambda: not collecting_by_hand._ended)
    home.write("go", "")
    me.sees(row, summary="Looked.")
    assert "Look again." in model.last.text

    model.will(answer := say("It is stale.", hold_at="message_stop"))
    with ThreadPoolExecutor() as threads:
        asking = threads.submit(me.request, AskAside(row.session, "why?"))
        eventually(answer.is_held.is_set)
        roost.in_engine(roost.host.unload(row.session))
        eventually(lambda: not collecting_by_hand._ended)
        answer.release()
        assert asking.result() == "It is stale."


@pytest.mark.parametrize(
    ("objects", "is_lull", "enough"),
    [(500, False, 106), (50_000, True, 106), (50_000, False, 1001)],
)
def test_a_crowd_at_work_is_not_stopped_for_garbage(
    roost, me, monkeypatch, collecting_by_hand, objects, is_lull, enough
):
    me.open()
    collected_at = []
    monkeypatch.setattr(collector, "_OBJECTS_PER_SESSION", objects)
    monkeypatch.setattr(Gate, "is_lull", is_lull)
    monkeypatch.setattr(gc, "collect", lambda: collected_at.append(sys.getallocatedblocks()))
    for size in range(100, enough + 1):
        monkeypatch.setattr(sys, "getallocatedblocks", lambda size=size: size)
        collecting_by_hand.collect_if_due()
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
