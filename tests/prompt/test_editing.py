import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roost.app.client.composing.rows import Rows
from roost.app.client.composing.slash import Listed, offer_commands
from roost.keymaps.buffer import Buffer
from roost.keymaps.vim.machine import Vim
from tests.prompt.kit import Keyboard

FAMILY = "👩\u200d👩\u200d👧"
VIM = {"editorMode": "vim", "vimInsertModeRemaps": {"jj": "<Esc>", "kk": "x", "abc": "<Esc>"}}
READLINE = {"keybindingFlavor": "readline"}


@pytest.mark.parametrize(
    ("settings", "keys", "expected"),
    [
        ({}, "see src/foo.ts<ctrl+w>", "see src/|"),
        (READLINE, "see src/foo.ts<ctrl+w>", "see |"),
        ({}, "one two_x<alt+b>", "one |two_x"),
        (READLINE, "one two_x<alt+b>", "one two_|x"),
        ({}, "one two<ctrl+a><alt+f>", "one |two"),
        (READLINE, "one two<ctrl+a><alt+f>", "one| two"),
        ({}, "one two<ctrl+a><alt+d><ctrl+y>", "|two"),
        (READLINE, "one two<ctrl+a><alt+d><ctrl+e><ctrl+y>", " twoone|"),
        ({}, "a<ctrl+j>b<ctrl+u><ctrl+u><ctrl+u>x<ctrl+y>", "xa\nb|"),
        ({}, "a<ctrl+j>b<up><ctrl+a><ctrl+k><ctrl+k>", "|b"),
        ({}, "old<ctrl+u>new<ctrl+u><ctrl+y><alt+y>", "old|"),
        ({}, "old<ctrl+u>new<ctrl+u><ctrl+y><alt+y><alt+y>", "new|"),
        ({}, "old<ctrl+u>old<alt+y>", "old|"),
        ({}, "ab<left><ctrl+d>", "a|"),
        ({}, "one two<ctrl+_>", "one|"),
        ({}, "abc<shift+left><shift+left>x", "ax|"),
        ({}, "日本語<ctrl+j>a<ctrl+j>abcd<up><up>", "日本|語\na\nabcd"),
        ({}, f"e\u0301{FAMILY}🇫🇷🇯🇵👍🏽<backspace><backspace><left><backspace><left>", "|e\u0301🇫🇷"),
        ({}, "a\\<enter>b", "a\nb|"),
        ({}, "!ls<ctrl+a><left>x", "!x|ls"),
        ({}, "!<backspace>", "|"),
        ({}, "I :heart: it :nope: at 10:100:", "I ❤️ it :nope: at 10:100:|"),
        ({}, ":+1:<ctrl+_>", ":+1:|"),
        ({}, "go :rocke<enter>", "go 🚀|"),
        ({}, ":rocke<esc><tab>", ":rocke|"),
        ({"emojiCompletionEnabled": False}, ":heart: :rocke<tab>", ":heart: :rocke|"),
        ({}, "draft<left><ctrl+s>other<enter><ctrl+s>", "draf|t"),
        ({}, "one<ctrl+s>two<ctrl+s><ctrl+s>", "two|"),
        ({}, "draft<esc><esc>", "|"),
        ({}, "draft<esc><esc><up>", "draft|"),
        ({}, "draft<esc>x<esc>", "draftx|"),
        (VIM, "one two threejj2bdw", "one |three"),
        (VIM, "kk abc", "kk abc|"),
        (VIM, "one two<esc>0cwa b c<esc>u", "|one two"),
        (VIM, "one two<esc>0dwu<ctrl+r>", "|two"),
        (VIM, "ab<esc>aXY<backspace>Z<esc>.", "abXZX|Z"),
        (VIM, "one two<esc><ctrl+a>x<ctrl+e>", "ne tw|o"),
        (VIM, "one two<esc>v<left><left>d", "one| "),
        (VIM, "one<esc>d<esc>x", "o|n"),
        (VIM, "old<enter>new<esc>k", "ol|d"),
        (VIM, "old<enter>new<esc>kj", "ne|w"),
        (VIM, "older<enter>newer<enter><esc>/old<enter>", "olde|r"),
        (VIM, "one<esc><enter>two", "two|"),
        (VIM, f"a{FAMILY}b<esc>hx", "a|b"),
    ],
)
async def test_keys(tmp_path, settings, keys, expected):
    (folder := tmp_path / "project").mkdir()
    assert Keyboard(folder, **settings).keys(keys).shown == expected


def test_vim_moves_a_paste_as_one_character_and_asks_for_help(repo):
    me = Keyboard(repo.path, **VIM)
    me.composer.paste("a\nb\nc")
    me.keys("xy<esc>0xp")
    assert me.shown == "x|[Pasted text #1 +2 lines]y"
    me.keys("?<enter>")
    assert (me.passed_on, me.sent) == (["app:help"], ["xa\nb\ncy"])


def test_a_slow_second_key_is_just_text():
    buffer = Buffer()
    vim = Vim(buffer, clock=itertools.count(step=2).__next__)
    assert not vim.leaves_insert("j", ["jj"])
    buffer.splice(0, 0, "j")
    assert not vim.leaves_insert("j", ["jj"])


@settings(max_examples=150)
@given(
    st.text("a (\n語\t", max_size=12), st.text('hjlwbe$0dcyvVxpPJuoia(".>~r3gGft;\x1b', max_size=30)
)
def test_no_keys_break_vim_and_undo_always_finds_the_start(text, keys):
    vim = Vim(buffer := Buffer(text))
    for key in f"\x1b{keys}\x1b":
        vim.escape() if key == "\x1b" or vim.mode == "INSERT" else vim.press(key)
        assert 0 <= buffer.cursor <= len(buffer.text)
    while buffer.undo():
        pass
    assert buffer.text == text


@settings(max_examples=60)
@given(st.text("ab \n語\t\x1b", max_size=40), st.integers(8, 20), st.sampled_from([1, 1, 60]))
def test_rows_hold_every_character_once_and_fit(text, width, times):
    text *= times
    rows = Rows(text, 0, width, {}.get).around(0, 0, len(text) + 1)
    assert (
        "\n".join("".join(text[r.start : r.end] + "\n" * r.is_last for r in rows).split("\n")[:-1])
        == text
    )
    assert all(sum(cell.width for cell in row.cells) + row.is_last <= width for row in rows)


@pytest.mark.parametrize(
    ("typed", "names", "is_preselected"),
    [
        ("/c", ["/clear", "/code-review", "/usage"], True),
        ("/review", ["/review", "/code-review"], True),
        ("/codere", ["/code-review"], True),
        ("/new", ["/clear"], True),
        ("/claer", ["/clear"], False),
        ("/view", ["/review"], False),
    ],
)
def test_the_slash_menu_matches_from_any_word_or_alias(typed, names, is_preselected):
    commands = [("/clear", "/new"), ("/code-review",), ("/review",), ("/usage", "/cost")]
    offer = offer_commands(typed, [Listed(each, each[0], "") for each in commands])
    assert ([item.label for item in offer.items], offer.is_preselected) == (names, is_preselected)


def test_a_plugins_command_is_found_by_its_own_name():
    names = ("/commit-commands:clean", "/commit-commands:commit", "/commit-commands:commit-push")
    offer = offer_commands("/commit", [Listed((name,), name, "") for name in names])
    assert offer.items[0].label == "/commit-commands:commit"
