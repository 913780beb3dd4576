import json

import pytest

from roost.app.client.preferences import Preferences
from roost.app.config.launch import Flags, Launch
from roost.app.desktop.terminal_input import InputParser
from roost.keymaps.actions import BINDINGS, key_for
from roost.keymaps.spelling import parse_chord
from roost.keymaps.tables import KEYMAPS
from roost.widgets.keys import key_name
from tests.kit.script import call, say


@pytest.fixture(autouse=True)
def default_keys_afterwards():
    yield
    BINDINGS.customise(())


def keymap(**contexts):
    blocks = [{"context": name, "bindings": keys} for name, keys in contexts.items()]
    return json.dumps({"bindings": blocks}, indent=1)


def preferences_in(home, **flags):
    launch = Launch.of(home, {"HOME": str(home)}, Flags(**flags), interactive=True)
    return Preferences(launch)


def saved(home, folder, data):
    (home / folder).mkdir(exist_ok=True)
    (home / folder / "keybindings.json").write_bytes(
        data if isinstance(data, bytes) else data.encode()
    )


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Control+Return", "ctrl+enter"),
        ("shift+k", "K"),
        ("ctrl+K", "ctrl+k"),
        ("shift+opt+ESCAPE", "alt+shift+esc"),
        ("win++", "cmd++"),
        ("ctrl+x  meta+E", "ctrl+x alt+e"),
        (" ", "space"),
    ],
)
def test_a_key_has_one_spelling(written, meant):
    assert " ".join(parse_chord(written)) == meant


def keys_in(*reads):
    parser = InputParser()
    return [key_name(event) for data in (*reads, "") for event in parser.feed(data)]


def test_alt_keys_are_told_from_a_quick_escape():
    assert keys_in("\x1b\r\x1b1\x1bb\x1b[27;2;13~") == [
        "alt+enter",
        "alt+1",
        "alt+b",
        "shift+enter",
    ]
    assert keys_in("\x1b", "j", "\x1b", "[A") == ["esc", "j", "up"]


def keys_of_a_plain_xterm():
    """Every key that Roost can tell apart in a terminal with no extended keyboard protocol."""
    single = [chr(code) for code in range(128)]
    finals = [*"ABCDHF"]
    sequences = [
        *single,
        *(f"\x1b{character}" for character in (*single[32:], "\r") if character not in "[O"),
        *(f"\x1b[{final}" for final in (*finals, "Z", "2~", "3~", "5~", "6~", "15~", "17~")),
        *(f"\x1bO{final}" for final in "PQRS"),
        *(f"\x1b[1;{held}{final}" for held in range(2, 9) for final in finals),
        *(f"\x1b[{code};{held}~" for held in range(2, 9) for code in (3, 5, 6, 15, 17)),
    ]
    return {key for sequence in sequences for key in keys_in(sequence)}


def test_the_first_key_of_every_action_works_in_a_plain_terminal():
    possible = keys_of_a_plain_xterm()
    firsts = {
        action.name: parse_chord(action.keys.split(", ")[0])
        for table in KEYMAPS
        for action in table.actions
        if action.keys
    }
    impossible = {name for name, chord in firsts.items() if not possible.issuperset(chord)}
    assert impossible <= {"selection:copy", "agents:startAndOpen", "chat:clearScreen"}, (
        "Other keys do their jobs."
    )


def test_each_mistake_names_its_line_and_costs_only_itself(tmp_path):
    saved(
        tmp_path,
        ".roost",
        """\ufeff{"bindings": [\r
          {"context": "Chat", "bindings": {
            "ctrl+q": "chat:undo",
            "ctrl+q": "chat:cycleMode",
            "ctrl+c": "chat:submit",
            "hyper+x": "chat:submit",
            "enter": "chat:sumbit",
            "ctrl+b": "chat:undo"}},
          {"context": "Chatt", "bindings": {"x": null}}]}""",
    )
    assert [
        w.removeprefix("~/.roost/keybindings.json: ")
        for w in preferences_in(tmp_path).take_warnings()
    ] == [
        "line 4: ctrl+q is also set on line 3; this one counts",
        "line 5: ctrl+c cannot be changed: it always interrupts",
        'line 6: "hyper" is not a modifier',
        'line 7: there is no action "chat:sumbit"; did you mean "chat:submit"?',
        "line 8: tmux may take ctrl+b before Roost sees it",
        'line 9: there is no context "Chatt"; did you mean "Chat"?',
    ]
    assert (key_for("chat:cycleMode"), key_for("chat:submit")) == ("ctrl+q", "enter")


@pytest.mark.parametrize(
    "broken", ['{"bindings": [\n{]}', '{\n"bindings": 3}', '{\n"bindings": [3]}', b"\xff\n\0"]
)
def test_a_broken_file_leaves_the_defaults_working(tmp_path, broken):
    saved(tmp_path, ".roost", broken)
    (warning,) = preferences_in(tmp_path).take_warnings()
    assert "line 2" in warning or "line 1 is not valid UTF-8" in warning
    assert key_for("chat:submit") == "enter"


def test_claude_codes_file_is_read_under_roosts_except_in_safe_mode(tmp_path):
    listed_defaults = {"enter": "confirm:yes", "escape": "confirm:no"}
    theirs = keymap(Chat={"f2": "chat:undo", "f3": "chat:undo"}, Confirmation=listed_defaults)
    saved(tmp_path, ".claude", theirs.encode("utf-16"))
    saved(tmp_path, ".roost", keymap(Chat={"f2": None}))
    assert preferences_in(tmp_path).take_warnings() == []
    assert key_for("chat:undo") == "f3"
    assert BINDINGS.match(["Confirmation"], ("enter",)).actions == ("confirm:accept",)
    preferences_in(tmp_path, safe_mode=True)
    assert key_for("chat:undo") == "ctrl+_"


def test_a_prefix_stays_taken_until_every_chord_on_it_is_unbound(tmp_path):
    chords = {" ".join(b.chord) for b in BINDINGS.defaults if b.context == "Task" and b.chord[1:]}
    for unbound, actions in (({}, ()), (dict.fromkeys(chords), ("chat:undo",))):
        saved(tmp_path, ".roost", keymap(Task={"ctrl+x": "chat:undo", **unbound}))
        preferences_in(tmp_path)
        assert BINDINGS.match(["Task"], ("ctrl+x",)).actions == actions


async def test_my_keys_apply_as_i_save_them(roost, model, home, repo):
    async with roost.open(size=(120, 30)) as me:
        await me.see("shift+tab mode")
        chat = {"shift+tab": None, "ctrl+k m": "chat:cycleMode", "f5": "command:theme"}
        swapped = {"enter": "chat:newline", "ctrl+e": "chat:submit"}
        mine = keymap(Chat=chat | swapped, Confirmation={"y": None, "a": "confirm:yes", "b": "x"})
        home.write(".roost/keybindings.json", mine)
        await me.see("ctrl+k m mode", 'there is no action "x"')

        await me.press("f5")
        await me.see("dark (current)")
        await me.press("escape")
        await me.ready()

        model.will(call("Write", file_path="a.txt", content="new"), say("Written."))
        await me.type("one\ntwo")
        await me.press("shift+tab", "ctrl+k", "!", "ctrl+e")
        await me.answer("Create a.txt?", "a")
        await me.see("Written.", "manual mode")
        await me.ready()
        await me.press("ctrl+k", "m")
        await me.see("accept edits on")
    assert "one\ntwo!" in model.last.text


async def test_the_help_and_the_palette_find_a_thing_and_do_it(roost):
    async with roost.open(size=(100, 40)) as me:
        await me.ready()
        await me.press("?")
        await me.see("Keys here", "Send, or queue")
        await me.press("tab", *"/theme")
        await me.see("Pick a theme")
        await me.press("escape")
        await me.ready()

        await me.type("a draft")
        await me.press("ctrl+@")
        await me.see("Do what?")
        await me.type("next permission\n")
        await me.see("accept edits on")
        await me.press("f1")
        await me.see("Do what?")
        await me.type("/tasks\n")
        await me.see("Background tasks")
        await me.press("escape")
        await me.ready()
        assert me.prompt.text == "a draft"
