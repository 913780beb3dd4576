from types import SimpleNamespace

import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roost.app.client.transcript import Transcript
from roost.app.line import narrator as narrator_module
from roost.app.line.input_line import Drawn, Line, erased, lay_out, small_change, written
from roost.app.line.keyboard import keys_in
from roost.app.line.markdown import MarkdownReader
from roost.app.line.narrator import Narrator
from roost.app.line.speech import output_lines
from roost.app.protocol.records import CallEnded, CallStarted
from roost.app.protocol.topics.prompt import ShellEntered

REPLY = """\
## Result
See [the RFC](https://example.test/rfc), *not* `a | b`.

* Totals:
  > | Name | Note |
  > |:--|--:|
  > | x \\| y | |

***
```py
__init__ | **kwargs
```
The end"""


@given(st.lists(st.integers(0, len(REPLY)), max_size=6))
def test_a_reply_reads_the_same_however_it_streams(cuts):
    reader = MarkdownReader()
    lines = [line for cut in sorted(cuts) for line in reader.read(REPLY[:cut], is_whole=False)]
    assert lines + reader.read(REPLY, is_whole=True) == [
        "heading: Result",
        "See the RFC (https://example.test/rfc), not a | b.",
        "- Totals:",
        "Name: x | y. Note: blank.",
        "py code:",
        "__init__ | **kwargs",
        "end of code",
        "The end",
    ]


def test_only_a_call_of_over_five_seconds_earns_a_bell(monkeypatch):
    narrator, transcript = Narrator(), Transcript()
    for name, seconds in (("quick", 4), ("slow", 6)):
        monkeypatch.setattr(narrator_module, "time", SimpleNamespace(monotonic=lambda: 100))
        transcript.apply(ShellEntered(call=name, command=name, wants_reply=False))
        transcript.apply(CallStarted(name))
        assert narrator.read(transcript) == [f"tool: Shell {name}"]
        narrator_module.time.monotonic = (100 + seconds).__float__
        transcript.apply(CallEnded(name, "done", "output"))
        assert narrator.read(transcript) == ["tool: Shell done", "output"]
        assert narrator.has_ended_long_call == (name == "slow")


def test_rules_frames_and_spinners_are_not_read():
    output = "\x1b[31m======== 2 failed ========\x1b[0m\n╭────╮\n│ a │ b │\n⠋ one\r⠙ two\n"
    assert output_lines(output) == ["=== 2 failed ===", "a b", "two"]


@pytest.mark.parametrize(
    ("sent", "names"),
    [
        (
            "a \r\n\x7f\x00\x1f",
            ["a", "space", "enter", "ctrl+j", "backspace", "ctrl+space", "ctrl+_"],
        ),
        (
            "\x1b\x1b\x1b[A\x1bOB\x1b[1;5D\x1b[Z",
            ["esc", "esc", "up", "down", "ctrl+left", "shift+tab"],
        ),
        ("\x1bb\x1b\x7f\x1b[3;5~\x1b[17~", ["alt+b", "alt+backspace", "ctrl+delete", "f6"]),
        ("\x1b[13;2u\x1b[27;5;127~\x1b[127;9u", ["shift+enter", "ctrl+backspace", "cmd+backspace"]),
        ("\x1b[I\x1b[?62;4c\x1b[99~é", ["é"]),
    ],
)
def test_keys_have_the_names_of_the_tables(sent, names):
    assert [key.name for key in keys_in(sent)] == names


@given(st.lists(st.tuples(st.text("ab\n", max_size=3), st.integers(0, 2), st.integers(0, 30))))
def test_the_terminal_always_shows_the_draft_and_its_caret(edits):
    screen, drawn, text = pyte.Screen(8, 5), Drawn(), ""
    stream = pyte.Stream(screen)
    for typed, removed, at in edits:
        before, after = text[:at][: max(at - removed, 0)] + typed, text[at:]
        text, new = before + after, lay_out(Line("> ", before, after), 8, 5)
        change = small_change(drawn, new)
        stream.feed(
            (erased(drawn) + written(new) if change is None else change).replace("\n", "\r\n")
        )
        drawn = new
        assert screen.display == [row.ljust(8) for row in (new.text + "\n" * 5).split("\n")[:5]]
        assert (screen.cursor.y, screen.cursor.x) == new.caret
