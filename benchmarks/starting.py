"""Starting in each way, and then doing nothing."""

import time

from benchmarks.harness import usage
from benchmarks.keys import LETTERS, leave, submit
from benchmarks.scenarios import compared, warm_up
from tests.kit import say

_LONGEST_WAIT_FOR_THE_SCREEN_MS = 400


def print_once(machine):
    usage.settle()
    machine.model.will(say("Hello."))
    took, output = machine.timed("-p", "hi")
    assert output == "Hello.\n"
    return took


@compared(runs=2)
def printing(machine):
    def cold():
        machine.stop_service()
        return print_once(machine)

    print_once(machine)  # A first run in a new home writes files that later ones do not.
    colds = [cold() for _ in range(3)]
    machine.start_service()
    return {
        "`-p`, one turn, warm (ms)": [print_once(machine) for _ in range(5)],
        "`-p`, one turn, cold (ms)": colds,
    }


def _type_from_launch(machine):
    """Milliseconds to the first key and to the full screen, and the keys that were sent on."""
    machine.model.will(say("Received."))
    usage.settle()
    with machine.terminal() as terminal:
        for key in LETTERS:
            terminal.type(key)
            time.sleep(0.03)
        terminal.see(machine.contender.ready, LETTERS[-1])
        submit(terminal, "")
        terminal.see("Received.")
        sent = "".join(key for key in machine.model.last.text if key in LETTERS)
        times = terminal.first_showed(sent[0]), terminal.first_showed(machine.contender.ready)
        leave(terminal)
    return *((at - terminal.launched) * 1000 for at in times), sent


@compared(runs=2)
def launching(machine):
    warm_up(machine)
    launches = [_type_from_launch(machine) for _ in range(3)]
    return {
        # An early echo counts only if no key is lost and the full screen soon follows.
        "Launch until a typed key shows (ms)": [
            key
            if sent == LETTERS and full - key <= _LONGEST_WAIT_FOR_THE_SCREEN_MS
            else max(key, full)
            for key, full, sent in launches
        ],
        "Launch to the full screen (ms)": [full for _, full, _ in launches],
        "Launch to the first echo, whether or not it counts (ms)": [key for key, *_ in launches],
        "First request: prompt and tools (kB)": len(machine.model.last.data) / 1000,
    }


def _reopen(machine):
    """Milliseconds until the conversation's end shows and a key does, and from Enter."""
    # A new copy each time, so that no process has it in memory.
    session = machine.contender.store_conversation(machine, 2000)
    machine.model.will(say("Remembered."))
    usage.settle()
    with machine.terminal("--resume", session) as terminal:
        terminal.type(LETTERS[0])
        usable = terminal.first_showed("Answer 499", LETTERS[0], machine.contender.ready)
        pressed = submit(terminal, " one more")
        terminal.see("Remembered.")
        leave(terminal)
    request = machine.model.last
    assert len(request.body["messages"]) > 2000 and b"Question 0:" in request.data
    return (usable - terminal.launched) * 1000, (request.arrived - pressed) * 1000


@compared(runs=2)
def reopening(machine):
    warm_up(machine)
    usable, asked = zip(*(_reopen(machine) for _ in range(3)), strict=True)
    machine.stop_service()
    cold_usable, cold_asked = _reopen(machine)
    return {
        "`--resume` of 2,000 messages until usable (ms)": usable,
        "Then Enter to request (ms)": asked,
        "The same `--resume`, cold (ms)": cold_usable,
        "Then Enter to request, cold (ms)": cold_asked,
    }


@compared(runs=1)
def idling(machine):
    machine.model.will(say("Resting."))
    with machine.terminal("hello") as terminal:
        terminal.see("Resting.", machine.contender.ready)
        time.sleep(5)
        cpu = usage.cpu_percent(15)
        memory = usage.memory_mib()
        leave(terminal)
    return {"Idle, one session: memory (MiB)": memory, "Idle, one session: CPU (%)": cpu}
