import json

import pytest

from roost.app.config.launch import Flags, Launch
from roost.app.config.line_mode import Manner, line_manner
from tests.kit import say
from tests.kit.listener import listening

ON, READER = {"axScreenReader": True}, "CLAUDE_AX_SCREEN_READER"
LONG = {"CLAUDE_AX_STARTUP_QUIET_MS": "9999999", "CLAUDE_AX_PREPARK_MS": "9999"}


def manner(machine, env, has_flag=False):
    launch = Launch.of(machine.directory, machine.env | env, Flags(), interactive=True)
    return line_manner(launch, has_flag=has_flag)


@pytest.mark.parametrize(
    ("has_flag", "env", "settings", "expected"),
    [
        (False, {}, {}, None),
        (True, {READER: "0"}, {"tui": "fullscreen"}, Manner("flag", 3, 0.05)),
        (False, {READER: "1", **LONG}, {"axScreenReader": False}, Manner("env", 600, 5)),
        (False, {READER: "0"}, ON, None),
        (False, {}, ON, Manner("settings", 3, 0.05)),
        (False, {"CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN": "1"}, {"tui": "fullscreen"}, Manner()),
    ],
)
def test_the_flag_beats_the_variable_which_beats_the_setting(
    machine, has_flag, env, settings, expected
):
    machine.paths.settings.write_text(json.dumps(settings))
    assert manner(machine, env, has_flag) == expected


def test_a_broken_settings_file_does_not_drop_me_in_the_desktop(machine, repo):
    machine.paths.settings.write_text(json.dumps(ON))
    repo.write(".claude/settings.json", "{oops")
    assert manner(machine, {}).source == "settings"
    machine.paths.settings.write_text('{"axScreenReader": true, oops')
    assert manner(machine, {}).source == "settings"


def test_a_key_ends_the_quiet_after_the_banner_and_is_kept(roost):
    roost.env |= LONG | {"CLAUDE_AX_PREPARK_MS": "0", "TERM_PROGRAM": "WezTerm"}
    roost.env["PYTHONPROFILEIMPORTTIME"] = "1"
    with listening(roost) as me:
        me.hear("on via flag]\n")
        me.type("h")
        me.hear("Session: new", "you: h")
    assert b"]133;" not in me.output
    assert "roost.app.line" in me.text and "textual" not in me.text


async def test_tui_default_gives_plain_lines_from_the_next_start(roost, model):
    async with roost.open() as me:
        await me.ask("/tui default")
        await me.see("From its next start Roost uses line mode")
    model.will(say("Hello."))
    with listening(roost, "hi", flag=()) as me:
        assert "Screen Reader" not in me.hear("roost: Hello.", "done")
