import gc
import weakref

from textual.widgets import Input

from roost.widgets.dialog import DialogView
from tests.kit import call, say


def parts_of_the_question(me):
    (view,) = me.app.screen.walk_children(DialogView)  # A query would cache it.
    return weakref.WeakSet([view, view._styles_cache, *view.walk_children(Input)])


async def test_the_screen_keeps_nothing_of_a_question_that_i_have_answered(roost, model):
    model.will(call("Bash", command="touch one"), call("Bash", command="touch two"), say("Done."))
    async with roost.open("go") as me:
        await me.be_asked("touch one")
        parts = parts_of_the_question(me)
        await me.press("y")
        await me.answer("touch two", "y")
        await me.see("Done.")

        def is_forgotten():
            gc.collect()
            return not parts

        await me.until(is_forgotten)
