"""The transcript viewer, the palette and the theme picker, over a long conversation."""

import time

from benchmarks.scenarios import SIZE, arrival, scenario, warm_up
from tests.kit.history import store_conversation


@scenario
def viewer(machine):
    warm_up(machine)
    session = store_conversation(machine, 2000)
    with machine.terminal("-r", session, size=SIZE) as terminal:

        def until(text, keys):
            start, began = len(terminal.chunks), time.monotonic()
            terminal.type(keys)
            return (arrival(terminal, text, start) - began) * 1000

        terminal.see("Answer 499")
        figures = {
            "2,000 messages: open the viewer (ms)": until("everything is unfolded", "\x0f"),
            "First search, loading them all (ms)": until("1 match", "/Question 7:\r"),
            "A later search (ms)": until("20,000 matches", "/compute(\r"),
            "Open the palette (ms)": until("Do what?", "q\0"),
        }
        terminal.type("/theme\r")
        terminal.see("Welcome")
        return figures | {"Preview a theme (ms)": until("48;2;251;251;251", "j")}
