"""These walk the registries, so that a later feature cannot work in the desktop alone."""

import os
import re
import sys
from pathlib import Path
from typing import get_args

from roost.app import line
from roost.app.client.commands import all_commands
from roost.app.client.picker import Item, Tab, Verb
from roost.app.config.line_mode import Manner
from roost.app.line.app import LineMode
from roost.app.line.speech import body_lines
from roost.app.protocol.dialogs import Body, Choice, Code, Dialog, Diff, Field, Hunk, Prose, Table
from roost.app.protocol.requests import Target
from roost.keymaps.tables import KEYMAPS
from tests.kit import eventually, say
from tests.kit.listener import ESCAPE, listening

BODIES = (
    Prose("word"),
    Code("word"),
    Diff("a.py", (Hunk(1, 1, ("+word",)),)),
    Table("Terms", (("term", "word"),)),
)
# Where the eye starts, and what only filters or identifies.
NOT_READ_OUT = {"Dialog.selected", "Dialog.starts_at_end"}
NOT_READ_OUT |= {"Item.glimpse", "Item.keywords", "Item.value"}
# Panes and the highlight of a peek exist only on a screen. Dictation intercepts its key.
ONLY_IN_THE_DESKTOP = ("pane:", "peek:choose", "voice:")
LEAVING = {"/exit", "/background", "/stop"}


def test_every_part_of_a_dialog_or_picker_is_read():
    assert {type(body) for body in BODIES} == set(get_args(Body))
    assert all("word" in "".join(body_lines([body])) for body in BODIES)

    source = "".join(path.read_text() for path in Path(line.__file__).parent.glob("*.py"))
    parts = {kind: kind.__struct_fields__ for kind in (Dialog, Choice, Field)}
    parts |= {Tab: Tab._fields, Verb: Verb._fields, Item: Item.__struct_fields__}
    unused = {
        f"{kind.__name__}.{name}"
        for kind, names in parts.items()
        for name in names
        if not re.search(rf"\.{name}\b", source)
    }
    assert unused <= NOT_READ_OUT


async def test_every_key_of_a_session_and_of_the_list_does_something(roost, monkeypatch):
    master, slave = os.openpty()
    with open(master), open(slave) as terminal:
        monkeypatch.setattr(sys, "stdin", terminal)
        launch = roost.launch()
        app = LineMode(launch, Manner(), Target())
        await app.open_first(Target())
        session = app.places.current
        await app.places.open_list()
        places = session, app.places.current
        missing = {
            action.name
            for keymap in KEYMAPS
            for action in keymap.actions
            if (live := [p for p in places if keymap.context in (*p.contexts, "Global")])
            and not any(place.can(action.name) for place in live)
            and not action.name.startswith(ONLY_IN_THE_DESKTOP)
        }
        app.stage.close()
        await app.places.close()
        app.service.close()
    assert not missing


def test_every_command_answers_and_can_be_left(roost, model):
    roost.env["EDITOR"] = "true"
    model.will(*[say("Very well.")] * 20)
    names = sorted(
        {entry.names[0] for entry in all_commands()} - LEAVING, key=lambda n: (n == "/clear", n)
    )
    with listening(roost, "hello", size=(300, 20)) as me:
        me.hear("Very well.", "done", "you: ")
        for name in names:
            me.type(name + "\r")
            me.hear(name)
            said = me.prompted()
            while not said.endswith("you: "):
                # A command that fails is given back, to be corrected.
                me.type("\x15" if said.endswith(f"you: {name}") else ESCAPE)
                said = me.prompted()
        me.ask("and now?")
        me.hear("Very well.", "done")
        me.ask("/background")
        me.hear("Open it with: roost attach")
        eventually(lambda: me.process.poll() == 0)
