"""The prompt with a large paste, a large repository and a long history."""

import json
import random
import statistics
import subprocess
import time

from benchmarks.scenarios import SIZE, arrival, scenario, warm_up

_WORDS = "fix add login cache test build the parser slow page user order report retry why".split()  # noqa: SIM905


def answer_ms(terminal, keys, expected):
    """From the keys to the arrival of the text, once the screen is at rest."""
    time.sleep(0.1)
    seen, pressed = len(terminal.chunks), time.monotonic()
    terminal.type(keys)
    return (arrival(terminal, expected, seen) - pressed) * 1000


def echo_ms(terminal):
    times = []
    for key in "αβγδεζηθικ" * 3:
        times.append(answer_ms(terminal, key, key))
        terminal.type("\x7f")
    return statistics.median(times)


@scenario
def pasting(machine):
    warm_up(machine)
    paste = "".join(f"{n:06} {'a line of a long log ' * 2}.\r" for n in range(21_000))
    assert len(paste) > 1 << 20
    with machine.terminal(size=SIZE) as terminal:
        terminal.see("context")
        terminal.type("see ")
        return {
            "Idle key echo, p50 (ms)": echo_ms(terminal),
            "Paste 1 MB (ms)": answer_ms(terminal, f"\x1b[200~{paste}\x1b[201~", "+21000 lines"),
            "Key echo beside that paste, p50 (ms)": echo_ms(terminal),
            "Open it for editing (ms)": answer_ms(terminal, "\t", "020999"),
            "Key echo inside it, p50 (ms)": echo_ms(terminal),
        }


@scenario
def mentions(machine):
    pick = random.Random(1)
    folders = ["/".join(pick.choices(_WORDS, k=pick.randint(1, 4))) for _ in range(5_000)]
    for n in range(100_000):
        machine.repo.write(
            f"{pick.choice(folders)}/{'_'.join(pick.choices(_WORDS, k=2))}{n}.py", ""
        )
    machine.repo.write("why/why/why/why/why/zebra_quilt.py", "")
    subprocess.run(["git", "add", "."], cwd=machine.directory, check=True)
    warm_up(machine)
    figures = {}
    with machine.terminal(size=SIZE) as terminal:
        terminal.see("context")
        for measure, keys, expected in (
            ("the first @", "@", "build/"),
            ("a name typed straight after it", "zeb", "zebra_quilt"),
            ("a common word", " @cache_", "cache_add"),
            ("a rare word", " @quil", "zebra_quilt"),
            ("scattered letters", " @zbqlt", "zebra_quilt"),
        ):
            if keys.startswith(" "):
                answer_ms(terminal, "\x15", "escribe a task")
            figures[f"100,000 files: {measure} (ms)"] = answer_ms(terminal, keys, expected)
    return figures


@scenario
def searching(machine):
    warm_up(machine)
    pick = random.Random(1)
    prompts = [" ".join(pick.choices(_WORDS, k=pick.randint(3, 30))) for _ in range(100_000)]
    entry = {"time": 0, "project": str(machine.directory), "session": "0" * 36}
    lines = (json.dumps({"prompt": text, **entry}) for text in ["zebra quilt", *prompts, "newest"])
    (machine.paths.roost / "history.jsonl").write_text("\n".join(lines) + "\n")
    with machine.terminal(size=SIZE) as terminal:
        terminal.see("context")
        return {
            "100,000 prompts: Up (ms)": answer_ms(terminal, "\x1b[A", "newest"),
            "100,000 prompts: Ctrl+R (ms)": answer_ms(terminal, "\x12", "100 matches"),
            "100,000 prompts: find the oldest (ms)": answer_ms(terminal, "z", "ebra quilt"),
            "100,000 prompts: the next key (ms)": answer_ms(terminal, "e", "bra quilt"),
        }
