"""The kit's terminal, made fit for timing any program from its first instant."""

import re
import subprocess
import termios
import time

import pyte

from tests.kit.terminal import Terminal

_ANSWERS = {
    re.compile(rb"\x1b\[0?c"): "\x1b[?62;22c",
    re.compile(rb"\x1b\[6n"): "\x1b[1;1R",
    re.compile(rb"\x1b\[\?6n"): "\x1b[?1;1R",
}
# Sequences with a private prefix or a suffix, which pyte would print or misread.
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[(?:[<=>][\d;]*[a-z]|\?\d*u|\?\d+\$p)|\x1b[P_].*?\x1b\\")
_LOCAL_MODES = 3


class TimedTerminal(Terminal):
    def _start(self, command, stdin, **options):
        # Or the kernel would show an early key, and the program get the credit.
        modes = self.modes
        modes[_LOCAL_MODES] &= ~termios.ECHO
        termios.tcsetattr(stdin, termios.TCSANOW, modes)
        self.launched = time.monotonic()
        # A tenth of the time that the kit's launcher, a Python of its own, would add.
        launcher = ["setsid", "--ctty"]
        return subprocess.Popen(
            [*launcher, *command], stdin=stdin, stdout=stdin, stderr=stdin, **options
        )

    def _receive(self, arrived, data):
        self.chunks.append((arrived, _UNKNOWN_TO_PYTE.sub(b"", data)))
        for query, answer in _ANSWERS.items():
            self.type(answer * len(query.findall(data)))

    def first_showed(self, *texts):
        """When the screen first held them all, found by playing the output again."""
        self.see(*texts)
        screen = pyte.Screen(self._screen.columns, self._screen.lines)
        stream = pyte.ByteStream(screen)
        for arrived, data in list(self.chunks):
            stream.feed(data)
            shown = "\n".join(screen.display)
            if all(text in shown for text in texts):
                return arrived
        raise AssertionError(f"{texts} never showed")
