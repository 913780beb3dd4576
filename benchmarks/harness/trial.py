"""One run of one scenario on one contender, in a process of its own."""

import gc
import json
import os
import signal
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
            options = {"cwd": CHECKOUT, "stdin": subprocess.DEVNULL}
            status = run_isolated(command, scratch, needed, **options).returncode
        else:
            status = _run_letting_it_clean_up([*command, scratch])
        return None if status else json.loads((scratch / _FIGURES).read_text())


def _run_letting_it_clean_up(command):
    # In a session of its own, so that it is interrupted once: by this process.
    process = subprocess.Popen(command, cwd=CHECKOUT, start_new_session=True)
    try:
        return process.wait()
    finally:
        process.terminate()
        process.wait()


def unwind_when_ended():
    """Or the contender's daemons would be left running."""

    def unwind(*_):
        signal.signal(signal.SIGTERM, lambda *_: None)
        sys.exit("Interrupted.")

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, unwind)


def version(machine):
    return machine.timed("--version")[1].strip()


def _perform(module, name, scratch, peer=None):
    if peer and os.getpid() != 1:
        sys.exit("The peer runs only in isolation.")
    function = getattr(import_module(module), name)
    adopt_orphans()
    unwind_when_ended()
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
