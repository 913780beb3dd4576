"""The prompt with a large paste, a large repository and a long history."""

import statistics
from itertools import islice

from benchmarks import world
from benchmarks.keys import (
    CLEAR_LINE,
    UP,
    answer_ms,
    echo,
    pasted,
)
from benchmarks.scenarios import scenario, warm_up


def _echo_ms(terminal):
    return statistics.median(islice(echo(terminal), 30))


@scenario
def pasting(machine):
    warm_up(machine)
    paste = "".join(f"{n:06} {'a line of a long log ' * 2}.\r" for n in range(21_000))
    assert len(paste) > 1 << 20
    with machine.terminal() as terminal:
        terminal.see("context")
        terminal.type("see ")
        return {
            "Idle key echo, p50 (ms)": _echo_ms(terminal),
            "Paste 1 MB (ms)": answer_ms(terminal, pasted(paste), "+21000 lines"),
            "Key echo beside that paste, p50 (ms)": _echo_ms(terminal),
            "Open it for editing (ms)": answer_ms(terminal, "\t", "020999"),
            "Key echo inside it, p50 (ms)": _echo_ms(terminal),
        }


@scenario
def mentions(machine):
    world.add_files(machine, 100_000)
    machine.repo.git("add", ".")
    warm_up(machine)
    figures = {}
    with machine.terminal() as terminal:
        terminal.see("context")
        for measure, keys, expected in (
            ("the first @", "@", "build/"),
            ("a name typed straight after it", "zeb", "zebra_quilt"),
            ("a common word", " @cache_", "cache_add"),
            ("a rare word", " @quil", "zebra_quilt"),
            ("scattered letters", " @zbqlt", "zebra_quilt"),
        ):
            if keys.startswith(" "):
                answer_ms(terminal, CLEAR_LINE, "escribe a task")
            figures[f"100,000 files: {measure} (ms)"] = answer_ms(terminal, keys, expected, 0.1)
    return figures


@scenario
def searching(machine):
    warm_up(machine)
    world.store_prompts(machine, 100_000)
    with machine.terminal() as terminal:
        terminal.see("context")
        return {
            "100,000 prompts: Up (ms)": answer_ms(terminal, UP, "newest"),
            "100,000 prompts: Ctrl+R (ms)": answer_ms(terminal, "\x12", "100 matches"),
            "100,000 prompts: find the oldest (ms)": answer_ms(terminal, "z", "ebra quilt"),
            "100,000 prompts: the next key (ms)": answer_ms(terminal, "e", "bra quilt"),
        }
