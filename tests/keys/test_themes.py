import json

import pytest
from rich.color import Color

from roost.app.desktop.terminal_input import BackgroundReported, InputParser
from roost.themes.custom import parse_colour
from roost.themes.palettes import PALETTES
from tests.kit.waiting import eventually


def contrast(*colours):
    def luminance(colour):
        channels = Color.parse(colour).get_truecolor().normalized
        linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
        return sum(w * c for w, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True)) + 0.05

    low, high = sorted(map(luminance, colours))
    return high / low


@pytest.mark.parametrize("name", [name for name in PALETTES if "ansi" not in name])
def test_text_is_readable_in_every_theme(name):
    palette = PALETTES[name]
    roles = [
        "text",
        "muted",
        "accent",
        "success",
        "warning",
        "error",
        "keyword",
        "string",
        "red",
        "orange",
        "cyan",
        "pink",
    ]
    assert [r for r in roles if contrast(getattr(palette, r), palette.background) < 4.5] == []
    washes = (palette.surface, palette.selection, palette.added_word, palette.removed_word)
    assert min(contrast(palette.text, wash) for wash in washes) >= 4.5


def test_colours_are_read_in_every_form():
    forms = ("#F80", "#ff8800", "rgb(255, 136, 0)", "ansi256(208)", "ansi256(9)", "ansi:cyanBright")
    assert [*map(parse_colour, forms)] == [*["#ff8800"] * 3, "#ff8700", "bright_red", "bright_cyan"]
    assert not any(map(parse_colour, ("red", "#12", "rgb(256,0,0)", "ansi256(256)", "ansi:teal")))


async def test_i_try_themes_on_and_keep_one(roost, home):
    home.write(".roost/settings.json", {"mine": 1})
    async with roost.open() as me:
        preferences = me.app.preferences
        await me.ask("/theme")
        await me.see("dark (current)", "Welcome")
        for name in list(PALETTES)[1:]:
            await me.press("down")
            assert preferences.palette is PALETTES[name]
        await me.press("escape")
        await me.until(lambda: preferences.palette is PALETTES["dark"])

        await me.ask("/theme")
        await me.see("dark (current)")
        await me.press("down", "ctrl+t", "enter")
        await me.until(lambda: "light" in home.read(".roost/settings.json"))

    async with roost.open() as me:
        await me.ready()
        assert me.app.screen.styles.background.hex.lower() == PALETTES["light"].background
        assert not me.app.preferences.palette.highlights_syntax
    assert '"mine": 1' in home.read(".roost/settings.json")


async def test_my_theme_file_shows_as_i_save_it_and_its_mistakes_are_named(roost, home):
    def save(**overrides):
        theme = json.dumps({"base": "light", "overrides": overrides}, indent=1)
        home.write(".claude/themes/mine.json", theme)

    home.write(".claude/settings.json", {"theme": "custom:mine"})
    save(claude="#f0f", claudeShimmer="#fff", error="blood", sucess="#0f0")
    async with roost.open(size=(120, 30)) as me:
        await me.see('line 6: "blood" is not', 'line 7: there is no colour token "sucess"')
        preferences = me.app.preferences
        assert (preferences.palette.accent, preferences.palette.error) == (
            "#ff00ff",
            PALETTES["light"].error,
        )
        save(claude="ansi:blue")
        await me.until(lambda: preferences.palette.accent == "blue")
        home.write(".claude/themes/mine.json", "{\n oops")
        await me.see("mine.json: line 2, column 2")
        assert preferences.palette is PALETTES["dark"]


def test_the_terminals_answers_are_never_typed_however_they_are_cut():
    stream = "a\x1b]11;rgb:ffff/ffff/f0f0\x1b\\b\x1b]11;rgb:10/10/20\ac\x1b[?997;2n"
    for cut in range(len("a\x1b]11;"), stream.index("b\x1b]") + 1):
        parser = InputParser()
        events = [*parser.feed(stream[:cut]), *parser.feed(stream[cut:])]
        assert [e.is_dark for e in events if isinstance(e, BackgroundReported)] == [
            False,
            True,
            None,
        ]
        assert "".join(getattr(event, "key", "") for event in events) == "abc"


def test_auto_follows_a_real_terminal_and_everything_is_put_back(roost, home):
    home.write(".roost/settings.json", {"theme": "auto"})
    light = b"48;2;251;251;251"
    with roost.terminal() as terminal:
        terminal.see("context")
        assert b"\x1b]11;?" in terminal.output and light not in terminal.output
        terminal.type("\x1b]11;rgb:ffff/ffff/ffff\x1b\\")
        eventually(lambda: light in terminal.output)
        terminal.type("\x04\x04")
        assert terminal.wait() == 0
        eventually(lambda: b"\x1b[?2031l" in terminal.output and b"\x1b[23;0t" in terminal.output)
        assert "\x1b]0;project · roost\a".encode() in terminal.output


def test_no_color_and_no_mouse(roost):
    roost.env |= {"NO_COLOR": "1", "CLAUDE_CODE_DISABLE_MOUSE": "1"}
    with roost.terminal() as terminal:
        terminal.see("context")
        terminal.type("/theme\r")
        terminal.see("Welcome")
        assert not any(
            code in terminal.output for code in (b"38;2;", b"48;2;", b"38;5;", b"?1000h")
        )
