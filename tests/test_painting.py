import pyte
from rich.console import Console
from rich.segment import Segment
from textual.strip import Strip

from roost.app.client.picker import Item, Picker, Tab
from roost.app.desktop.compositor import Patch
from tests.kit import say


def painted(screen):
    """What the terminal is sent for the whole screen, as the styled characters of each row."""
    compositor = screen._compositor
    compositor._dirty_regions.add(screen.size.region)
    rows = [[] for _ in range(screen.size.height)]
    for x, y, strip in compositor.render_update(screen_stack=screen.app._background_screens).strips:
        assert x == sum(earlier.cell_length for earlier in rows[y])
        rows[y].append(strip)
    return [characters(row) for row in rows]


def characters(strips):
    return [(each, look) for strip in strips for text, look, _ in strip for each in text]


def as_textual_would(screen):
    update = screen._compositor.render_update(True, screen.app._background_screens)
    return [characters(row) for row in update.strips]


async def test_the_terminal_gets_the_screen_that_textual_would_paint(roost, model):
    model.will(say("日本語 **bold**\n\n```python\n\tx = 1\n```\n\n" * 20 + "Done."))
    async with roost.open(size=(120, 30)) as me:
        await me.ask("go")
        await me.see("Done.")
        assert painted(me.app.screen) == as_textual_would(me.app.screen)
        me.app.run_worker(me.app.pick(Picker("Which?", lambda: [Tab([Item("a", "An item")])])))
        await me.see("An item")
        assert "Done." in "".join(each for row in painted(me.app.screen) for each, _ in row)
        assert painted(me.app.screen) == as_textual_would(me.app.screen)


def test_an_emoji_that_the_terminal_draws_narrow_moves_nothing_and_leaves_nothing():
    terminal, patch = pyte.Screen(12, 1), Patch()
    patch.strips.append((1, 0, Strip([Segment("⚠️ a ✔️ b"), Segment(" │")])))
    # Like tmux and xterm, this terminal gives the selector no width.
    sent = patch.render_segments(Console()).replace("\ufe0f", "")
    pyte.Stream(terminal).feed("x" * 12 + sent)
    assert terminal.display == ["x⚠  a ✔  b │"]
