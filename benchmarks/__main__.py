import argparse
import compileall
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import roost
from benchmarks.harness import report
from benchmarks.harness.contenders import CLAUDE_CODE, ROOST
from benchmarks.harness.isolation import obstacle
from benchmarks.harness.trial import run_trial, unwind_when_ended, version
from benchmarks.scenarios import SCENARIOS
from roost.app.config.imports import import_all

_DEFAULT = [
    *("fleet", "turns", "printing", "launching", "idling", "streaming", "typing", "reopening"),
    *("switching", "live_200", "stored_5000", "caching"),
]


def parse_arguments():
    others = [name for name in SCENARIOS if name not in _DEFAULT]
    parser = argparse.ArgumentParser("make bench ARGS=")
    choices = f"by default: {', '.join(_DEFAULT)}. Also: {', '.join(others)}"
    parser.add_argument("names", nargs="*", default=_DEFAULT, metavar="SCENARIO", help=choices)
    parser.add_argument("--runs", type=int, help="of each scenario; by default one or two")
    peers = parser.add_mutually_exclusive_group()
    peers.add_argument("--peer", metavar="PROGRAM", help="Claude Code; by default `claude` on PATH")
    peers.add_argument("--alone", action="store_true", help="measure only Roost")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in SCENARIOS]:
        parser.error(f"no scenario is called {unknown[0]}; --help lists them")
    if options.runs is not None and options.runs < 1:
        parser.error("--runs must be at least 1")
    found = shutil.which(options.peer or "claude")
    if options.peer and not found:
        parser.error(f"{options.peer} is not a program")
    options.peer = Path(found).resolve() if found and not options.alone else None
    return options


def compile_roost():
    """As an install does. An editable one leaves it to the first run, which may not write."""
    package = Path(roost.__file__).parent
    for folder in (package, *filter(Path.is_symlink, package.iterdir())):
        compileall.compile_dir(folder, quiet=1)


def measure(names, programs, runs, is_isolated):
    """The samples of each contender, and the trials that failed."""
    figures, failed = {contender: {} for contender in programs}, []
    for name in names:
        for run in range(runs or SCENARIOS[name].runs):
            # Taking turns to go first cancels a drift in the machine's speed.
            for contender in reversed(programs) if run % 2 else programs:
                print(trial := f"{name}, run {run + 1}, {contender}", file=sys.stderr)
                found = run_trial(SCENARIOS[name].function, is_isolated, programs[contender])
                if found is None:
                    failed.append(trial)
                for label, value in (found or {}).items():
                    samples = value if isinstance(value, list) else [value]
                    figures[contender].setdefault(label, []).extend(samples)
    return figures, failed


def main():
    if sys.platform != "linux":
        sys.exit("The benchmarks run only on Linux.")
    import_all(__package__)  # Each module registers its scenarios.
    options, began, load = parse_arguments(), time.monotonic(), os.getloadavg()[0]
    compared = [name for name in options.names if SCENARIOS[name].is_compared]
    alone = [name for name in options.names if name not in compared]
    peer = options.peer if compared else None
    with tempfile.TemporaryDirectory() as scratch:
        why_not = obstacle(Path(scratch))
    if why_not and peer:
        sys.exit(f"Claude Code runs only in isolation; --alone leaves it out.\n{why_not}")
    compile_roost()
    unwind_when_ended()
    ours = {ROOST.name: None}
    both = ours | ({CLAUDE_CODE.name: peer} if peer else {})
    versions = [run_trial(version, False, program) for program in both.values()]
    if None in versions:
        sys.exit("A contender does not start.")

    tables, failures = [], []
    for names, programs, is_isolated in ((compared, both, not why_not), (alone, ours, False)):
        figures, failed = measure(names, programs, options.runs, is_isolated)
        tables += report.tables(figures)
        failures += failed
    took = (time.monotonic() - began) / 60
    print(f"\n{' and '.join(versions)} on {report.hardware()}.")
    print(f"The run took {took:.1f} minutes, from a load average of {load:.1f}.")
    print(*(f"\n{table}" for table in tables), sep="\n")
    if failures:
        sys.exit(f"Failed: {'; '.join(failures)}")


if __name__ == "__main__":
    main()
