from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import Choice, Code, Dialog


async def test_i_filter_a_long_list_read_a_preview_and_choose(roost):
    items = [
        Item(str(n), f"branch [b]{n}", f"{n} days", preview=(Code(f"git switch {n}"),))
        for n in range(5000)
    ]
    async with roost.open() as me:
        await me.ready()
        picking = me.app.run_worker(me.app.pick(Picker("Branches", lambda: [Tab(items)])))
        await me.see("❯ branch [b]0", "git switch 0", "1/5,000")
        await me.press("end")
        await me.see("❯ branch [b]4999")
        await me.press("home", "j", "j")
        await me.see("❯ branch [b]2", "git switch 2")
        await me.type("/4321 day\n")
        await me.see("❯ branch [b]4321", "git switch 4321")
        await me.press("enter")
        assert (await picking.wait()).item.id == "4321"


async def test_keys_act_on_the_selected_row_and_a_refusal_says_why(roost):
    names = ["one", "two"]

    def remove(item):
        if len(names) == 1:
            raise RoostError("The last one stays.")
        names.remove(item.id)

    def tabs():
        items = [Item(name, name) for name in names]
        return [Tab([], "Empty"), Tab(items, "Names", [Verb("confirm:no", "remove", remove)])]

    async with roost.open() as me:
        await me.ready()
        picker = Picker("Tidy", tabs, context="Confirmation", holds_changes=True)
        picking = me.app.run_worker(me.app.pick(picker))
        await me.see("There is nothing here.")
        await me.press("right", "n", "n")
        await me.see("❯ two", "The last one stays.")
        await me.press("ctrl+c")
        await me.see("again to close")
        await me.press("ctrl+c")
        assert (await picking.wait()).how == "aborted"


async def test_i_tick_several_choices(roost):
    boxes = [Choice(name, name, ticked=name == "a") for name in "abc"]
    async with roost.open() as me:
        await me.ready()
        dialog = Dialog("Which?", (), (*boxes, Choice("done", "Done")), "")
        asking = me.app.run_worker(me.app.ask(dialog))
        await me.answer("Which?", "space", "2", "down", "enter")
        await me.see("[ ] a", "[x] b", "[x] c")
        await me.press("4")
        assert (await asking.wait()).ticked == ("b", "c")
