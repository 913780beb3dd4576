"""One run of one scenario on one contender, in a process of its own."""

import gc
import json
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness.contenders import CLAUDE_CODE, ROOST
from benchmarks.harness.isolation import run_isolated
from benchmarks.harness.model import TimedModel
from benchmarks.harness.rig import Rig
from benchmarks.harness.usage import adopt_orphans

CHECKOUT = Path(__file__).resolve().parents[2]
_FIGURES = "figures.json"


def run_trial(function, is_isolated, peer=None):
    """The figures, or None if it failed. `peer` is a program to run in place of Roost."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        command = [sys.executable, "-m", __name__, function.__module__, function.__name__]
        if is_isolated or peer:
            needed = [CHECKOUT, Path(sys.prefix), Path(sys.base_prefix)]
            needed += [peer.parent] if peer else []
            command += ["/tmp", *filter(None, [peer])]
            done = run_isolated(command, scratch, needed, cwd=CHECKOUT, stdin=subprocess.DEVNULL)
        else:
            done = subprocess.run([*command, scratch], cwd=CHECKOUT)
        return None if done.returncode else json.loads((scratch / _FIGURES).read_text())


def version(machine):
    return machine.timed("--version")[1].strip()


def _perform(module, name, scratch, peer=None):
    if peer and os.getpid() != 1:
        sys.exit("The peer runs only in isolation.")
    function = getattr(import_module(module), name)
    adopt_orphans()
    # A collection here, or a thread's wait for its turn, would count as the contender's delay.
    gc.freeze()
    sys.setswitchinterval(0.0005)
    with TimedModel() as model:
        machine = Rig(Path(scratch, "user"), model, CLAUDE_CODE if peer else ROOST, peer)
        try:
            figures = function(machine)
        finally:
            machine.shut_down()
    Path(scratch, _FIGURES).write_text(json.dumps(figures))


if __name__ == "__main__":
    _perform(*sys.argv[1:])
