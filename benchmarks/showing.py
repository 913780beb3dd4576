"""What the front ends cost on awkward input, at one size and at ten times that.

Figures are the CPU time of all processes, so each pair shows how a cost grows.
"""

import inspect
import random
import time
from functools import partial

from benchmarks.harness import usage
from benchmarks.scenarios import SIZE, scenario, warm_up
from tests.kit import call, eventually, say
from tests.kit.history import store_conversation

_LAST = "Ω"
_SECONDS, _DELTAS = 2, 200
_PAGE_UP, _VIEWER = "\x1b[5~", "\x0f"
_LINE_MODE = "--ax-screen-reader"


def real_code(lines, margin=""):
    source = inspect.getsource(inspect).splitlines() * 2
    return "".join(f"{margin}{line}\n" for line in source[:lines])


def chinese(characters):
    pick = random.Random(1)
    text = "".join(chr(pick.randrange(0x4E00, 0x6000)) for _ in range(characters))
    return "\n\n".join(text[start : start + 400] for start in range(0, characters, 400))


def table(rows):
    body = (f"| `item_{n}` | **kind** {n % 7} | {n * 37} | about row {n} |\n" for n in range(rows))
    return "| Name | Kind | Size | Note |\n|---|---|--:|---|\n" + "".join(body)


_REPLIES = {
    "lines of code": (500, lambda n: f"````python\n{real_code(n)}````"),
    "lines of code in a list": (500, lambda n: f"- A:\n  ````python\n{real_code(n, '  ')}  ````"),
    "rows of a table": (50, table),
    "nested list items": (200, lambda n: "- top\n" + "  - an item with *stress*\n" * n),
    "Chinese characters": (4_000, chinese),
    "characters in one line": (20_000, lambda n: "Some `code`, **bold**. " * (n // 23)),
}


def cpu_of(work):
    usage.settle()
    before = usage.cpu_seconds()
    work()
    usage.settle()
    return (usage.cpu_seconds() - before) * 1000


def press(terminal, keys, until="", times=1):
    """The CPU time of each press."""

    def work():
        start = len(terminal.chunks)
        for _ in range(times):
            terminal.type(keys)
            time.sleep(0.03)
        eventually(
            lambda: until.encode() in b"".join(data for _, data in terminal.chunks[start:]),
            lambda: terminal.screen,
        )

    return cpu_of(work) / times


def will_stream(machine, text):
    machine.model.will(
        say(f"{text}\n\n{_LAST}", pace=_DELTAS / _SECONDS, chunk=len(text) // _DELTAS)
    )


def each_reply(machine, front_end, show):
    figures = {}
    for name, (usual, write) in _REPLIES.items():
        for size in (usual, 10 * usual):
            will_stream(machine, write(size))
            figures[f"{front_end}: {size:,} {name}, in {_SECONDS} s (CPU ms)"] = show()
    return figures


def ask(terminal):
    """In a conversation of its own, so that the last reply's end is not taken for this one's."""
    press(terminal, "/clear\r")
    return press(terminal, "go\r", _LAST)


@scenario
def awkward_replies(machine):
    warm_up(machine)
    with machine.terminal() as terminal:
        terminal.see("context")
        will_stream(machine, f"```python\n{real_code(20)}```\n" * 10)
        ask(terminal)  # The first pays for imports.
        return each_reply(machine, "Desktop", partial(ask, terminal))


@scenario
def awkward_replies_in_line_mode(machine):
    warm_up(machine)
    with machine.terminal(_LINE_MODE) as terminal:
        eventually(lambda: terminal.chunks)
        return each_reply(machine, "Line mode", partial(ask, terminal))


@scenario
def awkward_replies_printed(machine):
    def print_it():
        streaming = ("--output-format", "stream-json", "--include-partial-messages")
        assert '"subtype":"success"' in machine.timed("-p", "go", *streaming)[1]

    warm_up(machine)
    return each_reply(machine, "-p", partial(cpu_of, print_it))


@scenario
def resizing(machine):
    def drag_the_edge():
        terminal.type("go\r")
        for columns in range(100, SIZE[0] + 1):
            time.sleep(_SECONDS / 20)
            terminal.resize(columns, SIZE[1])
        terminal.see(_LAST)

    warm_up(machine)
    figures = {}
    for messages in (2_000, 20_000):
        session = store_conversation(machine, messages)
        with machine.terminal(
            "-r", session, "--settings", '{"autoCompactEnabled":false}'
        ) as terminal:
            terminal.see(f"Answer {messages // 4 - 1}")
            will_stream(machine, f"````python\n{real_code(100)}````\n\n{table(20)}")
            name = f"20 resizes during a reply, after {messages:,} messages (CPU ms)"
            figures[name] = cpu_of(drag_the_edge)
    return figures


@scenario
def large_edits(machine):
    warm_up(machine)
    figures = {}
    for lines in (500, 5_000):
        code = real_code(lines)
        machine.repo.write(name := f"{lines}.py", code)
        machine.model.will(
            call("Read", file_path=name, limit=1),
            call("Edit", file_path=name, old_string=code, new_string=code.replace("e", "E")),
            say(_LAST),
        )
        with machine.terminal() as terminal:
            terminal.see("context")
            steps = {
                "ask": press(terminal, "go\r", "choose"),
                "page down in the question": press(terminal, "\x1b[6~", times=10),
                "approve": press(terminal, "y", _LAST),
                "unfold": press(terminal, _VIEWER, "unfolded"),
                "page up": press(terminal, _PAGE_UP, times=10),
            }
        figures |= {f"Rewrite {lines:,} lines: {step} (CPU ms)": ms for step, ms in steps.items()}
    return figures


@scenario
def long_conversations(machine):
    warm_up(machine)
    figures = {}
    for messages in (2_000, 20_000):
        session = store_conversation(machine, messages)
        with machine.terminal("-r", session) as terminal:
            terminal.see(f"Answer {messages // 4 - 1}")
            steps = {
                "page up": press(terminal, _PAGE_UP, times=20),
                "open the viewer": press(terminal, _VIEWER, "unfolded"),
                "load all, and search": press(terminal, "/Question 7:\r", "1 match"),
                "a key of a search": press(terminal, "/compute(\r", "matches") / 8,
                "next match": press(terminal, "n", times=20),
                "export": press(terminal, f"q/export {messages}.txt\r", "Saved"),
                "list prompts to rewind to": press(terminal, "/rewind\r", "which prompt"),
                "move in that list": press(terminal, "\x1b[A", times=10),
                "choose": press(terminal, "\r", "choose"),
                "rewind": press(terminal, "\r", "Rewound"),
            }
        with machine.terminal("-r", session, _LINE_MODE) as terminal:
            eventually(lambda: b"Answer" in terminal.output)
            steps["line mode, export"] = press(terminal, f"\x15/export {messages}.md\r", "Saved")
        figures |= {f"{messages:,} messages: {step} (CPU ms)": ms for step, ms in steps.items()}
    return figures
