from tests.landing.conftest import rewrite


async def test_i_see_a_conflict_land_one_side_and_undo_it(me, repo, task):
    task("roses", rewrite(2, "roses"))
    task("violets", rewrite(2, "violets"))
    async with me.machine.open_list() as me:
        await me.see("⚠ violets", "⚠ roses")
        await me.select("roses")
        repo.write("poem.txt", "my draft")
        await me.press("alt+l")
        await me.answer("Land roses?", "y")
        await me.see("not landed")
        repo.git("restore", "poem.txt")
        await me.press("alt+l")
        await me.see("not landed: Your own poem.txt would be overwritten")
        await me.see("conflicts with violets in poem.txt")
        await me.answer("Land roses?", "y")
        await me.see("landed", "⚠ main")
        assert "roses" in repo.read("poem.txt")

        await me.select("roses")
        await me.press("alt+l")
        await me.answer("Undo the landing of roses?", "y")
        await me.see("⚠ violets", "⚠ roses")
    assert "roses" not in repo.read("poem.txt")


async def test_i_land_a_whole_group(me, repo, task):
    task("roses", rewrite(2, "roses"))
    task("idle", "true")
    task("violets", rewrite(18, "violets"))
    async with me.machine.open_list() as me:
        await me.until(lambda: me.screen.count("to land") == 2)
        await me.select("violets")
        await me.press("up", "alt+l")
        await me.answer("Land 2 sessions", "y")
        await me.until(lambda: me.screen.count("landed ·") == 2)
    assert {"roses", "violets"} < {*repo.read("poem.txt").split()}
