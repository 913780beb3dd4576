import json

from roost.app.protocol.topics.conversation import SetGoal, ShowGoal
from tests.kit import call, fail, say


def verdict(verdict, reason="Because."):
    return say(json.dumps({"verdict": verdict, "reason": reason}))


def test_the_agent_goes_on_until_the_goal_is_met(talk, model):
    me = talk()
    model.will(say("Done!"), verdict("not_yet", "No test ran."))
    model.will(call("Glob", pattern="*"), say("Now done."), verdict("met"))
    me.do(SetGoal, "the tests pass")
    me.wait()
    assert "No test ran." in model.requests[2].text
    goal = me.do(ShowGoal)
    assert (goal.outcome, goal.checks, len(me.records("turn.ended"))) == ("met", 2, 1)
    me.ask("thanks")
    assert len(model.requests) == 6


def test_a_goal_stops_without_progress_and_survives_a_resume(talk, model):
    me = talk()
    model.will(*[say("I cannot."), verdict("not_yet")] * 3)
    me.do(SetGoal, "pigs fly")
    me.wait()
    assert "lack of progress" in me.records("notice")[-1]["text"]
    me.close()

    me = talk("-c")
    me.ask("try again", say("Tried."), answer=fail(400))
    assert "could not be checked" in me.records("notice")[-1]["text"]
    assert me.do(SetGoal, "").condition == "pigs fly"
    me.ask("rest")
    assert "withdrawn the goal" in model.last.text
