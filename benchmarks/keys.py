"""Pressing keys, and timing how soon the terminal answers."""

import itertools
import statistics
import time

from tests.kit import eventually

ESCAPE, CTRL_C, CLEAR_LINE, VIEWER = "\x1b", "\x03", "\x15", "\x0f"
UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")
PAGE_UP, PAGE_DOWN = "\x1b[5~", "\x1b[6~"
# Single characters that nothing else draws, since a program may redraw only part of a word.
LETTERS, LAST = "αβγδεζηθικλμνξπρ", "Ω"


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


def submit(terminal, text):
    """Gives when Enter was pressed: apart from the text, or the two would pass for a paste."""
    terminal.type(text)
    time.sleep(0.25)
    pressed = time.monotonic()
    terminal.type("\r")
    return pressed


def leave(terminal):
    submit(terminal, "/exit")
    assert terminal.wait() == 0


def arrival(terminal, text, start=0):
    """When `text` first reached the terminal, looking from chunk number `start`."""
    return eventually(
        lambda: next((at for at, data in terminal.chunks[start:] if text.encode() in data), None),
        lambda: f"No {text!r} in:\n{terminal.screen}",
    )


def answer_ms(terminal, keys, expected, pause=0.4):
    """From the keys to the arrival of the text, after a pause for the screen to come to rest."""
    time.sleep(pause)
    seen, pressed = len(terminal.chunks), time.monotonic()
    terminal.type(keys)
    return (arrival(terminal, expected, seen) - pressed) * 1000


def echo(terminal):
    """Yields the milliseconds that one key after another takes to show."""
    for key in itertools.cycle(LETTERS):
        took = answer_ms(terminal, key, key, pause=0.055)
        time.sleep(0.055)
        terminal.type("\x7f")
        yield took


def percentiles(name, times):
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    return {f"{name}, p{n} (ms)": cuts[n - 1] for n in (50, 99)}
