"""Line mode on a real pty, as someone who listens to it: each thing is heard once, in order."""

import re
from contextlib import contextmanager

from tests.kit.terminal import Terminal
from tests.kit.waiting import eventually

_SEQUENCE = re.compile(r"\x1b\[[0-?]*[@-~]|\x1b\][^\a\x1b]*(?:\a|\x1b\\)|[\r\a\b]")
# The alternate screen, a hidden cursor, mouse tracking, a clear, a jump, a colour, a drawing.
_FORBIDDEN = re.compile(
    r"\x1b\[\?(?:1049h|25l|100\dh)|\x1b\[[23]J|\x1b\[[\d;]*[Hm]|[\u2500-\u25ff\u2800-\u28ff]|Traceback"
)
ESCAPE = "\x1b[27u"
UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")


class Listener(Terminal):
    _heard = _chunks_read = 0
    _text = ""

    @property
    def text(self):
        if (count := len(self.chunks)) != self._chunks_read:
            self._chunks_read = count
            self._text = _SEQUENCE.sub("", self.output.decode(errors="replace"))
        return self._text

    @property
    def line(self):
        """The one that the cursor is on, or the last of a draft's."""
        return self.screen.rstrip().rpartition("\n")[2]

    def hear(self, *texts):
        """Wait for each, after all that has been heard. Gives what was said up to the last."""
        start = self._heard
        for text in texts:
            eventually(
                lambda text=text: text in self.text[self._heard :],
                lambda text=text: f"No {text!r} in:\n{self.text[start:]}",
            )
            self._heard = self.text.index(text, self._heard) + len(text)
        return self.text[start : self._heard]

    def prompted(self):
        """Wait until something has been said and typing is asked for, and give all of it."""

        def said():
            before, _, last = (unheard := self.text[self._heard :]).rpartition("\n")
            return re.search(r"\w", before) and ": " in last and unheard

        return self.hear(eventually(said, lambda: self.text[self._heard :]))

    def at(self, prompt):
        eventually(lambda: self.line.startswith(prompt), lambda: self.screen)

    def ask(self, text):
        self.at("you:")
        self.type(text + "\r")
        self.hear(text[:60])

    def answer(self, title, typed):
        said = self.hear(title, "Enter selection")
        self.type(typed + "\r" * (typed != ESCAPE))
        return said


@contextmanager
def listening(machine, *arguments, flag=("--ax-screen-reader",), size=(200, 50)):
    """Whatever the test does, nothing may be written that a screen reader cannot follow."""
    machine.env.setdefault("CLAUDE_AX_STARTUP_QUIET_MS", "0")
    machine.env.setdefault("CLAUDE_AX_PREPARK_MS", "5")
    with machine.terminal(*arguments, *flag, size=size, user=Listener) as me:
        yield me
        output = me.output.decode(errors="replace")
        assert not _FORBIDDEN.search(output), output
