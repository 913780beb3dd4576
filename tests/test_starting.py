"""What happens, and what is loaded, between the command and the first screen."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from rich.color import Color

from roost.app.daemon import reading_ahead
from roost.app.desktop.early_echo import sketch
from roost.app.engine import history
from roost.app.engine.branch import read_branch
from roost.app.engine.log import Log
from roost.app.protocol.records import Reminded
from roost.themes.palettes import PALETTES
from tests.kit import eventually, say
from tests.kit.history import store_conversation
from tests.kit.waiting import PATIENCE

_WATCHED = """
import sys
log = open({log!r}, "w", buffering=1)
def watch(event, details):
    if event == "import":
        print(details[0], file=log)
        if details[0] == "asyncio":
            open({gate!r}).read()
sys.addaudithook(watch)
from roost.app.cli.main import main
main()
"""


class Loading:
    """Notes each import of the real program, and holds it where its slow ones begin."""

    def __init__(self, machine):
        self._log, self._gate = (Path(machine.home / name) for name in ("imports", "gate"))
        self._log.touch()
        os.mkfifo(self._gate)
        code = _WATCHED.format(log=str(self._log), gate=str(self._gate))
        machine.command = [sys.executable, "-c", code]

    @property
    def modules(self):
        return set(self._log.read_text().split())

    def reach_gate(self):
        eventually(lambda: "asyncio" in self.modules)

    def go_on(self):
        self._gate.write_text("")


@pytest.fixture
def loading(roost):
    command = roost.command
    yield Loading(roost)
    roost.command = command


def test_what_i_type_at_once_shows_at_once_and_answers_no_dialog(roost, model, loading):
    roost.distrust()
    model.will(say("Got it."))
    with roost.terminal() as terminal:
        loading.reach_gate()
        terminal.type("no\x03y é日本x\x7f")
        terminal.see("> y é日本")
        terminal.type("\x1b[200~ one\rtwo\x1b[201~\rand ")
        terminal.see("> y é日本 one↵two↵and")
        terminal.type("\x7f\x7f\x7f\x7fmore")
        loading.go_on()
        terminal.see("Trust ~/project?")
        assert not roost.paths.state.exists()
        terminal.answer("Trust ~/project?", "1")
        terminal.see("Got it.", "> more")
        assert "y é日本 one\ntwo" in model.last.text and "noy" not in model.last.text
        terminal.type("\x15/exit\r")
        assert (terminal.wait(), terminal.modes) == (0, terminal.initial_modes)


def test_the_first_screen_loads_no_feature_that_is_yet_to_be_used(roost, loading):
    with roost.terminal() as terminal:
        loading.reach_gate()
        assert not loading.modules & {"inspect", "dataclasses", "hashlib", "typing_extensions"}
        loading.go_on()
        terminal.see("context")
        assert not loading.modules & {
            *("markdown_it", "pygments", "ssl", "importlib.metadata", "textual.command"),
            *("roost.app.client.commands.leaving", "roost.keymaps.vim", "roost.widgets.agents"),
            *("roost.widgets.dialog", "roost.app.client.agents.dispatching", "urllib.parse"),
            *("roost.app.voice.microphone", "textual.containers", "textual.widgets._toast"),
            "roost.widgets.changes",
        }


def test_code_on_the_first_screen_gets_its_colours_unasked(roost):
    roost.env["COLORTERM"] = "truecolor"
    keyword = Color.parse(PALETTES["dark"].keyword).get_ansi_codes()
    with roost.terminal("--resume", store_conversation(roost, messages=4)) as terminal:
        terminal.see("def load")
        eventually(lambda: ";".join(keyword).encode() in terminal.output)


@pytest.mark.parametrize("is_added_to", [False, True])
def test_a_conversation_is_read_while_the_screen_loads(
    roost, model, loading, monkeypatch, is_added_to
):
    def read_branch_and_count(path):
        readings.append(branch := read_branch(path))
        return branch

    readings, session = [], store_conversation(roost, messages=4)
    monkeypatch.setattr(history, "read_branch", read_branch_and_count)
    monkeypatch.setattr(reading_ahead, "_KEPT_SECONDS", PATIENCE)
    model.will(say("Still here."))
    with roost.terminal("--resume", session, "go on") as terminal:
        loading.reach_gate()
        eventually(lambda: readings)
        if is_added_to:
            with closing(Log(roost.logs[-1], create=False)) as log:
                log.load()
                log.append(Reminded("Written by another process meanwhile."))
        loading.go_on()
        terminal.see("Still here.")
    assert len(readings) == 1 + is_added_to
    assert ("another process" in model.last.text) == is_added_to


_USING_WHAT_IS_POSTPONED = """
from roost.app.config import postponing
postponing.postpone_imports()
import importlib, msgspec.json, pygments.lexers
for name in postponing._POSTPONED.keys() - {"pathlib"}:  # Python may have loaded that already.
    values = vars(importlib.import_module(name)).values()
    assert postponing._StandIn in map(type, values), f"{name} postpones nothing"
from markdown_it import MarkdownIt
print(MarkdownIt("commonmark", {"typographer": True}).enable("replacements").render("<i>(c)</i>"))
print(msgspec.json.schema(int))
(lexer := pygments.lexers.get_lexer_by_name("python")).add_filter("keywordcase", case="upper")
print(next(lexer.get_tokens("pass"))[1])
"""


def test_a_library_still_gets_what_was_postponed():
    said = subprocess.check_output([sys.executable, "-c", _USING_WHAT_IS_POSTPONED], text=True)
    assert said == "<p><i>©</i></p>\n\n{'type': 'integer'}\nPASS\n"


@pytest.mark.parametrize("how", ["ctrl+c", "kill"])
def test_a_start_that_i_cut_short_gives_the_terminal_back(roost, loading, how):
    with roost.terminal() as terminal:
        loading.reach_gate()
        assert terminal.modes != terminal.initial_modes
        if how == "kill":
            terminal.process.terminate()
        else:
            terminal.type("\x03")
            loading.go_on()
        assert terminal.wait() == 128 + (signal.SIGTERM if how == "kill" else signal.SIGINT)
        assert terminal.modes == terminal.initial_modes
        eventually(lambda: terminal.output.rfind(b"[?2004l") > terminal.output.rfind(b"[?2004h"))


def test_a_screen_reader_hears_no_early_echo(roost, loading):
    with roost.terminal("--ax-screen-reader") as terminal:
        loading.reach_gate()
        assert (terminal.modes, terminal.output) == (terminal.initial_modes, b"")


def test_the_early_echo_stays_one_harmless_line():
    assert sketch("a\x1b[Db\x1b]0;title\a\x9b\t", 80) == "> ab<U+009B>"
    assert sketch("日本語" * 50, 20) == "> 本語日本語日本語"
    assert sketch("a\x7f\x7f", 80) == ""
