import time
from types import SimpleNamespace

from roost.app.model import rate_gate
from roost.app.protocol.requests import Submit
from tests.kit import fail, say


def test_one_429_holds_the_rest_and_the_session_i_am_in_goes_first(me, model, monkeypatch):
    stopped = time.monotonic()
    clock = SimpleNamespace(monotonic=lambda: stopped)
    monkeypatch.setattr(rate_gate, "time", clock)
    mine = me.open()
    model.will(fail(429, "rate_limit_error", retry_after="1"), *(say("OK.") for _ in range(5)))
    first = me.dispatch("task-first")
    me.until(lambda: me.rows[first.id].summary.startswith("Rate limited"))
    me.dispatch("task-held")
    me.request(Submit(mine, "task-mine"))
    me.sees(me.dispatch("task-key", ANTHROPIC_API_KEY="sk-ant-another-000000"), state="done")
    me.sees(me.dispatch("task-model", "--model", "sonnet"), state="done")
    me.until(lambda: sum(row.summary.startswith("Rate limited") for row in me.rows.values()) == 3)

    clock.monotonic = time.monotonic
    me.until(lambda: {row.state for row in me.rows.values()} == {"done"})
    order = [request.text.rpartition("task-")[2].split()[0] for request in model.requests]
    assert order == ["first", "key", "model", "mine", "first", "held"]


def test_being_throttled_never_fails_a_session(me, model):
    model.will(fail(429), fail(429), fail(429), say("At last."))
    me.sees(me.dispatch("work", CLAUDE_CODE_MAX_RETRIES="1"), state="done")
