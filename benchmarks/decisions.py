"""How long a permission decision takes with 500 rules."""

import statistics
import time
from functools import partial

from benchmarks import world
from benchmarks.scenarios import scenario
from roost.app.permissions.shell import parse
from tests.permissions.kit import Ground

LIMIT = 10_000
ORDINARY = (
    "npm test -- --watch=false",
    "git status --short && git diff --stat | head -n 20",
    "cd src && grep -n 'def main' file1.py > ../found.txt",
)


def repeated(start, piece, counts=(20, 30, 70, 98, 115, 145, 195, 295, 590, LIMIT)):
    """Lengths on both sides of each limit on the analysis."""
    for count in counts:
        text = start + "".join(piece.format(n=n) for n in range(count))
        yield text[:LIMIT].rpartition(" ")[0] if len(text) > LIMIT else text


HOSTILE = {
    "commands": repeated("", "git a{n}; "),
    "pipeline": repeated("ls ", "| cat f{n} "),
    "files": repeated("cat ", "a/b/c/f{n} "),
    "deep paths": repeated("cp ", "a/" * 30 + "{n} "),
    "removals": repeated("rm -r ", "../x/{n}* "),
    "removed files": repeated("rm ", "../x/{n} "),
    "globs": repeated("cat ", "src/*{n}* "),
    "wrappers": repeated("", "sudo -u a{n} "),
    "wrapped commands": repeated("", "env env env env cat a{n}; "),
    "shells": repeated("", "eval eval eval ls {n}; "),
    "one word": ["echo " + sign * 9_990 for sign in "a{*\\["],
    "unclosed": [text * (LIMIT // len(text)) for text in ("$(", '"$(a ', "a <<E ", "if ", "${a:-")],
    "nested": ["echo " + "$(a " * n + ")" * n for n in (80, 100, 1900)],
    "sed": ["sed '" + "s/[a]/b/;" * 1_100 + "w'", "sed '" + " " * 9_900 + "w'"],
    "roost": ["echo " + "roost " * 1_400, "echo roost" + " " * 9_900 + "x"],
}


def milliseconds(policy, ground, command, runs):
    times = []
    for _ in range(runs):
        parse.cache_clear()
        began = time.process_time()
        policy.decide("Bash", ground.effect("Bash", command))
        times.append((time.process_time() - began) * 1000)
    return statistics.median(times)


@scenario
def decisions(machine):
    ground = Ground(machine.directory)
    ground.create(*(f"src/file{n}.py" for n in range(200)))
    policy = ground.policy(**world.rules(500))
    timed = partial(milliseconds, policy, ground)
    timed(ORDINARY[-1], 1)  # The first pays for imports.
    worst = {name: max(timed(command, 3) for command in each) for name, each in HOSTILE.items()}
    name = max(worst, key=worst.get)
    return {
        "CPU for a permission decision with 500 rules (ms)": [timed(c, 200) for c in ORDINARY],
        f"The worst of up to {LIMIT:,} characters: {name} (ms)": worst[name],
    }
