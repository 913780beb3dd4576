import json

import pytest

from tests.kit import call, say
from tests.kit.script import reply, use

PRICES = {"dear": {"price": {"input": 1000, "output": 0, "cacheRead": 0}}}


def settings(**budget):
    return "--model", "dear", "--settings", json.dumps({"models": PRICES, "budget": budget})


def costing(dollars, words=None):
    """A step that leaves the turn open, unless it has words."""
    usage = {"input_tokens": int(dollars * 1000), "output_tokens": 0}
    return say(words, usage=usage) if words else reply(use("Glob", pattern="*"), usage=usage)


def test_a_session_pauses_at_its_cap_and_goes_on_when_i_agree(me, model, roost):
    model.will(costing(1.5), costing(0.5), costing(1), costing(0.25, "Done."))
    row = me.dispatch("work", *settings(sessionUsd=1))
    asked = me.sees(row, state="blocked").question
    assert (asked.dialog.title, len(model.requests)) == ("$1.50 spent in this session. Go on?", 1)
    me.answer(row, "more")
    me.sees(row, summary="$3.00 spent in this session. Go on?")
    me.answer(row, "unlimited")
    me.sees(row, state="done")
    (entry,) = json.loads(roost.run("agents", "--json").stdout)
    assert entry["costUsd"] == pytest.approx(3.25)


def test_one_answer_lifts_the_daily_cap_for_every_session(me, model, roost):
    model.will(costing(2, "First."))
    assert roost.run("-p", "go", *settings(dailyUsd=2)).returncode == 0
    refused = roost.run("-p", "go", *settings(dailyUsd=2))
    assert (refused.returncode, "budget.dailyUsd" in refused.stderr) == (1, True)
    stopped, *others = (me.dispatch(name, *settings(dailyUsd=2)) for name in "abc")
    for row in others:
        me.sees(row, summary="$2.00 spent today. Go on?")
    me.answer(stopped, "no")
    me.sees(stopped, state="idle")
    assert len(model.requests) == 1
    model.will(costing(0.1, "Done."), costing(0.1, "Done."))
    me.answer(others[0], "more")
    for row in others:
        me.sees(row, state="done")


def test_usage_counts_each_request_once_and_outlasts_a_torn_line(roost, model, repo):
    assert roost.run("usage").stdout.startswith("$0.00 in the last 30 days")
    delegating = call("Agent", description="look", prompt="look", run_in_background=False)
    delegating.usage = costing(1).usage
    model.will(delegating, costing(2, "Report."), costing(4, "Done."))
    roost.run("-p", "go", *settings())
    (file,) = roost.paths.spend.glob("*/*.jsonl")
    file.write_bytes(file.read_bytes() + b'\n{"project":"to')
    model.will(costing(8, "Forked."), say("Unpriced."), costing(16, "Unsaved."))
    roost.run("-p", "go", "-c", "--fork-session", *settings())
    roost.run("-p", "go", "--model", "mystery")
    roost.run("-p", "go", "--no-session-persistence", *settings())
    entries = json.loads(roost.run("usage", "--json").stdout)
    assert [(e["project"], e["model"], round(e["costUsd"])) for e in entries] == [
        ("", "dear", 16),
        (str(roost.directory), "dear", 15),
        (str(roost.directory), "mystery", 0),
    ]
    report = roost.run("usage").stdout
    assert all(part in report for part in ("Day", "unsaved sessions", "unknown", "$31.00+"))
