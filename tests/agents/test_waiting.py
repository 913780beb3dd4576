"""Sessions that wait for me say so, and cost nothing meanwhile."""

import asyncio
import gc

import msgspec

from roost.app.protocol.topics.fleet import Row
from roost.widgets.agents import list_view
from tests.kit import call, say
from tests.permissions.test_planning import question

TICKS = 500


async def test_each_kind_of_wait_is_counted_and_a_group_delete_names_it(
    agents, fleet, model, started
):
    async with agents() as me:
        asking = started("asks [/b]", call("Bash", command="touch a"), state="blocked")
        questions = [question("Which one?", "A", "B")]
        started("wonders", call("AskUserQuestion", questions=questions), state="blocked")
        model.will(call("ExitPlanMode", plan="1. Do it."))
        planning = fleet.dispatch("plan", "--name", "plans", "--permission-mode", "plan")
        fleet.sees(planning, state="blocked")
        started("[red]works", say("Going.", hold_at="content_block_stop"), state="working")
        fleet.open(resume=asking.session)

        await me.see("3 waiting", "asks [/b]", "[red]works")
        assert len(fleet.listen()) == 4

        await me.select("[red]works")
        await me.press("up", "ctrl+x")
        await me.see("[red]works (still working)")
        await me.answer("Delete 1 session under Working?", "n")
        await me.select("asks [/b]")
        while me.view.listing.row:
            await me.press("up")
        await me.press("ctrl+x")
        await me.see("asks [/b] (waiting for you)", "plans (waiting for you)")


async def test_waiting_and_idle_sessions_keep_no_timers(roost, agents, fleet, model, monkeypatch):
    monkeypatch.setattr("roost.app.fleet.summary._HOLD_SECONDS", 0.2)

    async def worker_timers():
        return [timer for timer in asyncio.get_running_loop()._scheduled if not timer.cancelled()]

    def screen_timers():
        owners = (me.app, *me.app.screen.walk_children(with_self=True))
        started = (timer for owner in owners for timer in owner._timers if timer._task)
        return [timer for timer in started if timer._active.is_set() and not timer._task.done()]

    async with agents() as me:
        model.will(*[call("Bash", command="touch a"), say("Done.")] * 5)
        for _ in range(10):
            fleet.dispatch("work")
        await me.see("5 waiting")
        fleet.until(lambda: sum(row.state == "done" for row in fleet.rows.values()) == 5)

        await me.until(lambda: not roost.in_engine(worker_timers()))
        # Settings and the rows' ages are looked at once a second, and a notice may be fading.
        await me.until(lambda: all(timer._interval >= 1 for timer in screen_timers()))
        await me.until(lambda: len(screen_timers()) <= 3)

        # So all that a night adds is the clock's ticks, and those leave nothing behind.
        listing = me.app.screen.query_one(list_view.AgentList)
        counts = []
        while len(counts) < 2 or counts[-1] - counts[-2] >= TICKS / 2:
            assert len(counts) < 5, f"Objects keep piling up: {counts}"
            for _ in range(TICKS):
                listing._tick()
                await asyncio.sleep(0)
            gc.collect()
            counts.append(len(gc.get_objects()))


async def test_among_a_hundred_stored_sessions_a_key_costs_only_the_rows_in_sight(
    machine, monkeypatch
):
    for number in range(100):
        id = f"{number:08}"
        row = Row(id, id, str(machine.directory), number, "failed", ended=number, prompt="task")
        machine.home.write(machine.paths.jobs / id / "state.json", msgspec.to_builtins(row))
    drawn, draw = set(), list_view.row_lines
    monkeypatch.setattr(
        list_view, "row_lines", lambda row, *a, **k: drawn.add(row.id) or draw(row, *a, **k)
    )
    with machine.shared_engine():
        async with machine.open_list(size=(90, 20)) as me:
            await me.see("100 failed")
            await me.press("down", "down", "down")
            await me.until(lambda: me.view.listing.place == 4)
            assert len(me.view.listing.entries) > 100
            assert 3 < len(drawn) <= 20 and not machine.host.drivers
