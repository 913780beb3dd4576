from itertools import pairwise

from roost.app.model.rate_gate import STAGGER_SECONDS
from roost.app.protocol.requests import Open, Submit, Target
from tests.kit import fail, say


def test_one_429_holds_the_rest_and_the_session_i_am_in_goes_first(me, model):
    mine = me.request(Open(me.launch(), Target()))
    model.will(fail(429, "rate_limit_error", retry_after="2"), *(say("OK.") for _ in range(5)))
    first = me.dispatch("task-first")
    me.until(lambda: "API error 429" in me.rows[first.id].summary)
    held = me.dispatch("task-held")
    me.request(Submit(mine, "task-mine"))
    free = me.dispatch("task-key", ANTHROPIC_API_KEY="sk-ant-another-000000")
    other = me.dispatch("task-model", "--model", "sonnet")
    me.until(lambda: me.rows[held.id].summary.startswith("Rate limited"))
    for row in (first, held, free, other):
        me.sees(row, state="done")
    order = [request.text.rpartition("task-")[2].split()[0] for request in model.requests]
    assert (sorted(order[1:3]), order[3:]) == (["key", "model"], ["mine", "first", "held"])
    refused, _, _, *resumed = (request.arrived for request in model.requests)
    assert resumed[0] - refused >= 2
    assert max(b - a for a, b in pairwise(resumed)) > STAGGER_SECONDS / 2


def test_being_throttled_never_fails_a_session(me, model):
    model.will(fail(429), fail(429), fail(429), say("At last."))
    me.sees(me.dispatch("work", CLAUDE_CODE_MAX_RETRIES="1"), state="done")
