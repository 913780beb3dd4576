import json
import time

import pytest
from msgspec.structs import replace

from roost.app.client.agents.news import news_in
from roost.app.config.errors import RoostError
from roost.app.engine.features.schedules.timetable import Timetable
from roost.app.protocol.topics.fleet import StopRow
from roost.app.protocol.topics.schedules import ListSchedules, Scheduled
from roost.app.protocol.topics.stored import ListStored
from tests.kit import call, say
from tests.kit.listener import listening


def let_pass(machine, session, seconds):
    """Age a session's schedules."""

    async def age():
        loaded = machine.host.driver(session).session
        for each in loaded.history.fold(Timetable):
            loaded.record(
                Scheduled(replace(each, created=each.created - seconds, due=each.due - seconds))
            )

    machine.in_engine(age())


def sleeping(me, row, runs):
    def has_slept():
        now = me.rows.get(row.id)
        return now and now.is_sleeping and now.sleep.due and now.sleep.runs == runs and now

    return me.until(has_slept)


def test_a_loop_runs_once_for_all_it_missed_and_never_as_my_words(me, model, roost):
    model.will(say("Green."), say("Still green."), say("The last."))
    row = me.dispatch("/loop 1h check the deploy")
    asleep = sleeping(me, row, 1)
    assert not news_in([(replace(asleep, state="working"), asleep)])
    assert not me.request(ListStored(me.launch(), "folder"))
    let_pass(roost, row.session, 86_400)
    assert sleeping(me, row, 2).sleep.due > time.time()
    assert model.last.body["messages"][-1]["content"][-1]["text"].count("check the deploy") == 1
    let_pass(roost, row.session, 7 * 86_400)
    me.sees(row, sleep=None, summary="The last.")
    assert roost.logs[-1].read_text().count('"type":"prompt.sent"') == 1


def test_a_self_paced_loop_rereads_loop_md_and_ends_after_two_silences(me, model, roost, repo):
    repo.write(".claude/loop.md", "Water the plants.")
    model.will(call("ScheduleWakeup", delaySeconds=5, reason="dry"), say("Watered."))
    row = me.dispatch("/loop")
    assert 30 < sleeping(me, row, 1).sleep.due - time.time() <= 60
    assert "Water the plants." in model.last.text
    repo.write(".claude/loop.md", "Feed the cat.")
    model.will(say("Fed."), say("Fed again."))
    let_pass(roost, row.session, 60)
    assert 1100 < sleeping(me, row, 2).sleep.due - time.time() <= 1200
    assert "Feed the cat." in model.last.text
    let_pass(roost, row.session, 1200)
    me.sees(row, sleep=None, summary="Fed again.")


def test_the_agent_manages_schedules_and_they_come_back_on_resume(me, model, roost, repo):
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "cat > stop.json"}]}]}}
    made, refused, listed = roost.perform(
        call("CronCreate", cron="3 9 * * 1-5", prompt="stand-up", durable=True),
        call("CronCreate", cron="daily", prompt="x"),
        call("CronList"),
        flags=("--settings", json.dumps(hooks)),
    )
    assert "not durable" in made["content"]
    assert (refused["is_error"], "stand-up" in listed["content"]) == (True, True)
    (cron,) = json.loads(repo.read("stop.json"))["session_crons"]
    assert (cron["schedule"], cron["recurring"], cron["prompt"]) == (
        "3 9 * * 1-5",
        True,
        "stand-up",
    )
    session = me.open(resume=str(roost.logs[-1]))
    assert [each.id for each in me.request(ListSchedules(session))] == [cron["id"]]
    row = me.until(lambda: next((row for row in me.listen().values() if row.is_sleeping), None))
    me.request(StopRow(row.id))
    me.sees(row, sleep=None)
    assert (
        "Cancelled"
        in roost.perform(call("CronDelete", id=cron["id"]), flags=("-c",))[-1]["content"]
    )


def test_schedules_can_be_turned_off(me, model, roost):
    with pytest.raises(RoostError, match="CLAUDE_CODE_DISABLE_CRON"):
        me.dispatch("/loop 5m x", CLAUDE_CODE_DISABLE_CRON="1")
    roost.env["CLAUDE_CODE_DISABLE_CRON"] = "1"
    roost.perform()
    assert b"CronCreate" not in model.last.data


async def test_escape_cancels_a_waiting_loop_and_no_other_schedule(roost, model):
    model.will(call("CronCreate", cron="3 9 1 1 *", prompt="new year"), say("Green."))
    async with roost.open() as me:
        await me.ask("/loop 70m check the deploy")
        await me.see("then every 1 h", "Green.", "loop at ")
        await me.idle()
        await me.press("escape")
        await me.see("Cancelled: check the deploy", "scheduled at ")
        await me.ask("/schedules")
        await me.see("3 9 1 1 *")
        await me.press("x")
        await me.see("Nothing is scheduled.")


def test_a_loop_in_line_mode(roost, model):
    model.will(say("Green."))
    with listening(roost) as me:
        me.ask("/loop 1h check the deploy")
        me.hear("then every 1 h")
        me.hear("Green.")
        me.ask("/schedules")
        me.hear("check the deploy")
