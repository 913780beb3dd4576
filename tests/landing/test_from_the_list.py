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
