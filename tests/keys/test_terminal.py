import base64
import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest

from roost.app.client import attention
from roost.app.client.preferences import Preferences
from roost.app.client.terminal import Terminal
from roost.app.client.terminal_setup import patch_for
from roost.app.config.errors import RoostError
from roost.app.config.launch import Flags, Launch
from roost.app.config.paths import Paths
from tests.kit.script import call, say
from tests.kit.waiting import needs


def terminal_in(home, env, **settings):
    launch = Launch.of(home, {"HOME": str(home), **env}, Flags(settings=settings), interactive=True)
    written = []
    return Terminal(Preferences(launch), written.append), written


@pytest.mark.parametrize(
    ("env", "channel", "sent"),
    [
        ({}, "auto", "\a"),
        ({"LC_TERMINAL": "iTerm2"}, "auto", "\x1b]9;a,b: ␛[2J done\a"),
        ({"TERM": "xterm-ghostty"}, "auto", "\x1b]777;notify;a,b;␛[2J done\a"),
        ({}, "kitty", "\x1b]99;i=roost:d=0;a,b\x1b\\\x1b]99;i=roost:p=body;␛[2J done\x1b\\"),
        ({"TMUX": "x"}, "iterm2_with_bell", "\x1bPtmux;\x1b\x1b]9;a,b: ␛[2J done\a\x1b\\\a"),
        ({"TERM": "xterm-kitty"}, "terminal_bell", "\a"),
        ({}, "notifications_disabled", ""),
    ],
)
def test_a_notification_takes_its_channel_and_carries_only_text(tmp_path, env, channel, sent):
    terminal, written = terminal_in(tmp_path, env, preferredNotifChannel=channel)
    terminal.notify("a;b", "\x1b[2J\ndone")
    assert "".join(written) == sent


def test_the_title_and_the_busy_mark_are_written_on_change_and_can_be_turned_off(tmp_path):
    on = terminal_in(tmp_path, {"TERM": "xterm-ghostty"})
    off_env = {"TERM": "xterm-ghostty", "CLAUDE_CODE_DISABLE_TERMINAL_TITLE": "1"}
    off = terminal_in(tmp_path, off_env, terminalProgressBarEnabled=False)
    for terminal, _ in (on, on, off):
        terminal.set_title("fix\a it")
        terminal.set_busy(True)
    assert (on[1], off[1]) == (["\x1b[22;0t\x1b]0;fix␇ it\a", "\x1b]9;4;3;\a"], [])


async def test_over_ssh_a_copy_goes_to_the_terminal_and_to_tmux(tmp_path_factory):
    needs("tmux")
    home = tmp_path_factory.mktemp("t")
    tmux = ["tmux", "-S", home / "s", "-f", "/dev/null"]
    subprocess.run([*tmux, "new-session", "-d", "cat"], check=True)
    try:
        env = {"SSH_CONNECTION": "x", "TMUX": f"{home / 's'},0,0", "PATH": os.environ["PATH"]}
        terminal, written = terminal_in(home, env)
        told = await terminal.copy(text := "naïve\ttext")
        assert subprocess.check_output([*tmux, "show-buffer"]).decode() == text
    finally:
        subprocess.run([*tmux, "kill-server"], check=True)
    assert told == "Copied to tmux's buffer and the terminal's clipboard (OSC 52)."
    assert written == [f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\a"]


async def test_i_am_called_back_for_a_question_and_a_reply(roost, model, monkeypatch):
    monkeypatch.setattr(attention, "QUESTION_SECONDS", 0.05)
    monkeypatch.setattr(attention, "REPLY_SECONDS", 0.05)
    done = say("Written.", hold_at="message_stop")
    model.will(call("Write", file_path="a.txt", content="new"), done)
    async with roost.open("-n", "tidy-up") as me:
        notices = []
        monkeypatch.setattr(me.app.terminal, "notify", lambda *notice: notices.append(notice))
        await me.ask("write it")
        await me.until(lambda: notices == [("tidy-up", "Create a.txt?")])
        await me.answer("Create a.txt?", "y")
        await me.see("Written.")
        done.release()
        await me.until(lambda: notices[-1] == ("tidy-up", "Waiting for your input"))


@pytest.mark.parametrize(
    "before",
    [b"", b"// Mine [1]\r\n[\r\n]", b"// nothing yet", b'\xef\xbb\xbf[ /* ] */ {"key": "f1"}]'],
)
def test_an_editors_keymap_gains_one_binding_and_keeps_its_comments(tmp_path, before):
    env = {"HOME": str(tmp_path), "TERM_PROGRAM": "vscode"}
    patch = patch_for(env, Paths(env))
    after = patch.applied_to(before).decode("utf-8-sig")
    for comment in ("// Mine [1]", "// nothing yet", "/* ] */"):
        assert (comment in after) == (comment.encode() in before)
        after = after.replace(comment, "")
    assert [b["key"] for b in json.loads(after)] == ["shift+enter", *["f1"] * (b"f1" in before)]


async def test_terminal_setup_asks_keeps_a_copy_and_does_it_once(roost, home):
    roost.env["ALACRITTY_WINDOW_ID"] = "1"
    file = ".config/alacritty/alacritty.toml"
    home.write(file, "[font]\nsize = 12")
    async with roost.open() as me:
        await me.ask("/terminal-setup")
        await me.answer("Add this to ~/.config/alacritty/alacritty.toml?", "y")
        await me.see("Changed")
        await me.ask("/terminal-setup")
        await me.see("already bound")
    assert tomllib.loads(home.read(file))["keyboard"]["bindings"][0]["chars"] == "\n"
    assert home.read(f"{file}.before-roost") == "[font]\nsize = 12"
    with pytest.raises(RoostError, match="left alone"):
        env = {**roost.env, "XDG_CONFIG_HOME": str(Path(home.path, "other"))}
        patch_for(env, roost.paths).applied_to(b"[keyboard]\nbindings = []")
