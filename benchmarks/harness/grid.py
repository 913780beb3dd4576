"""Timing a table of features, each through every interface that has it.

A cell is a step or a list of steps, and its figure is the CPU time of all processes. `Run` is a
shell command, `Open` starts a screen, `Keys` goes to the screen that was last opened, and `Do`
is anything else.
"""

import re
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryFile

from benchmarks.harness import usage
from benchmarks.harness.report import grid_label
from benchmarks.harness.stalls import Stalls
from benchmarks.keys import ESCAPE
from tests.kit import eventually

_INTERFACES = {"desktop": "Desktop", "line": "Line mode", "printed": "`-p`", "shell": "Shell"}
_ESCAPE_SEQUENCE = re.compile(rb"\x1b\[[\d;?]*[a-zA-Z]")
_BETWEEN_KEYS = 0.03
_PATIENCE = 60
_MEMORY = "Peak memory of the client, RSS in MiB"
_settle = partial(usage.settle, seconds=0.1)


@dataclass
class Row:
    what: str
    screens: object = None
    """For the desktop, and for line mode unless it has its own cell."""
    line: object = None
    desktop: object = None
    printed: object = None
    shell: object = None
    model: Sequence = ()
    """Its replies, all of which each cell must ask for. No call in them may fail."""
    before: Callable = lambda: None
    """Prepares each cell, and is not timed."""

    def __post_init__(self):
        self.desktop, self.line = self.desktop or self.screens, self.line or self.screens


@dataclass
class Keys:
    keys: str | list[str | Callable]
    """Those of a list go one at a time. A function is given the terminal."""
    until: str = ""
    """A pattern for what must then be drawn."""
    then: str = ""
    """Keys that put the screen back as it was, which are not timed."""

    def take(self, user):
        start = len(user.terminal.chunks)
        for keys in [self.keys] if isinstance(self.keys, str) else self.keys:
            keys(user.terminal) if callable(keys) else user.terminal.type(keys)
            time.sleep(_BETWEEN_KEYS)
        user.see(self.until, start)


class Open:
    then = ""

    def __init__(self, *arguments, until):
        self.arguments, self.until = arguments, until

    def take(self, user):
        user.open(self.arguments)
        user.see(self.until, 0)


class Run:
    then = ""

    def __init__(self, *arguments, until, stdin=""):
        self.arguments, self.until, self.stdin = arguments, until, stdin

    def take(self, user):
        output = user.run(self.arguments, self.stdin)
        assert re.search(self.until, output), f"No {self.until!r} in:\n{output[-2000:]}"


@dataclass
class Do:
    action: Callable
    """It is given the user."""
    then = ""

    def take(self, user):
        self.action(user)


def look(command, until):
    return Keys(f"{command}\r", until, ESCAPE)


class User:
    """Of one interface."""

    def __init__(self, machine, interface):
        self.machine, self.terminal, self.peak_mib = machine, None, 0
        self._flags = ["--ax-screen-reader"] if interface == "line" else []
        self._screen = ExitStack()

    def cpu_ms(self, row, cell):
        steps, model = cell if isinstance(cell, list) else [cell], self.machine.model
        if isinstance(steps[0], Open):
            self.close()
        row.before()
        model.will(*row.model)
        spent, before = 0, usage.cpu_seconds()
        for step in steps:
            step.take(self)
            if step.then or step is steps[-1]:
                _settle()
                spent += usage.cpu_seconds() - before
            if step.then:
                self.terminal.type(step.then)
                _settle()
                before = usage.cpu_seconds()
        eventually(lambda: not model.steps, lambda: f"{len(model.steps)} replies are left.")
        assert not model.rejections, model.rejections
        results = model.last.results[-len(row.model) :] if model.requests else []
        assert not any(result.get("is_error") for result in results), results
        model.requests.clear()
        if self.terminal:
            self._note_peak(self.terminal.process)
        return spent * 1000

    def open(self, arguments):
        self.terminal = self._screen.enter_context(self.machine.terminal(*arguments, *self._flags))

    def close(self):
        if self.terminal:
            self._screen.close()
            self.terminal = None
            _settle()

    def see(self, pattern, start):
        def drawn():
            output = b"".join(data for _, data in self.terminal.chunks[start:])
            return _ESCAPE_SEQUENCE.sub(b"", output).decode(errors="replace")

        eventually(
            lambda: re.search(pattern, drawn()),
            lambda: f"No {pattern!r} in:\n{self.terminal.screen}",
            _PATIENCE,
        )

    def run(self, arguments, stdin):
        with TemporaryFile("w+") as given, TemporaryFile("w+") as output:
            print(stdin, end="", file=given, flush=True)
            given.seek(0)
            process = self.machine.start(*arguments, stdin=given, stdout=output, stderr=output)
            while process.poll() is None:
                self._note_peak(process)
                time.sleep(0.005)
            output.seek(0)
            assert process.returncode == 0, output.read()
            return output.read()

    def _note_peak(self, process):
        with suppress(IndexError):  # It has just ended.
            self.peak_mib = max(self.peak_mib, usage.peak_mib(process.pid))


def _column(user, interface, rows):
    for row in rows:
        if cell := getattr(row, interface):
            spent = user.cpu_ms(row, cell)
            print(f"  {row.what}, {interface}: {spent:.0f} ms", file=sys.stderr)
            if user.machine.stalls:
                user.machine.stalls.blame(f"{row.what}, {interface}")
            yield row.what, spent
    user.close()


def _cells(machine, set_up, times):
    machine.env["CLAUDE_AX_STARTUP_QUIET_MS"] = "0"
    make_rows, found = set_up(machine, times), {}
    for interface, column in _INTERFACES.items():
        user, rows = User(machine, interface), make_rows()
        _settle()
        if cells := dict(_column(user, interface, rows)):
            found[column] = cells | {_MEMORY: user.peak_mib}
    in_order = [*(row.what for row in rows), _MEMORY]
    return {(what, c): found[c][what] for what in in_order for c in found if what in found[c]}


def with_a_watch(machine, title, set_up):
    """The stalls at the larger size. It is a run of its own, because watching costs CPU."""
    machine.stalls = Stalls(machine)
    _cells(machine, set_up, 10)
    return machine.stalls.figures(title)


def at_two_sizes(machine, title, set_up):
    """`set_up(machine, times)` starts the service, and gives a function that makes fresh rows."""
    figures = {}
    for times in (1, 10):
        with machine.another(f"times-{times}") as sized:
            for (what, column), figure in _cells(sized, set_up, times).items():
                figures[grid_label(title, what, column, times=times)] = figure
            peak = usage.peak_mib(sized.service.pid)
            figures[f"{title}, at {times}×: the worker's peak memory, RSS (MiB)"] = peak
    return figures
