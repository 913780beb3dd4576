"""Sessions that wait for me say so, and cost nothing meanwhile."""

import asyncio

from tests.kit import call, say
from tests.permissions.test_planning import question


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


async def test_waiting_and_idle_sessions_keep_no_timers(roost, agents, fleet, model):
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
