import argparse
import os
import platform
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.scenarios import SCENARIOS
from roost.app.config.imports import import_all
from tests.kit.fake_model import FakeModel
from tests.kit.machine import Machine


def main():
    import_all(__package__)  # Each module registers its scenarios.
    parser = argparse.ArgumentParser("make bench ARGS=")
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(SCENARIOS)}")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    print(f"{'Measure':<58}{'Median':>9}  Range of {options.runs} runs")
    for name in options.names or SCENARIOS:
        figures = defaultdict(list)
        for _ in range(options.runs):
            for measure, value in run_once(SCENARIOS[name]).items():
                figures[measure].append(value)
        for measure, values in figures.items():
            spread = f"{min(values):.1f} to {max(values):.1f}"
            print(f"{measure:<58}{statistics.median(values):>9.1f}  {spread}", flush=True)


def run_once(scenario):
    # Checking each request would put the server's time into Roost's figures.
    with tempfile.TemporaryDirectory() as root, FakeModel(is_strict=False) as model:
        machine = Machine(Path(root), model)
        try:
            return scenario(machine)
        finally:
            machine.shut_down()


if __name__ == "__main__":
    main()
