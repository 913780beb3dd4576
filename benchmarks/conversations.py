"""Finding one conversation among thousands, and going back in a long one."""

import time
import uuid
from contextlib import closing

from benchmarks.harness.rig import Rig
from benchmarks.scenarios import leave, scenario, warm_up
from benchmarks.starting import print_once
from roost.app.config.launch import Flags, Launch
from roost.app.protocol import requests as q
from roost.app.protocol.link import Link
from roost.app.protocol.topics.checkpoints import ListCheckpoints, Rewind
from roost.app.protocol.topics.stored import Branch, ListStored
from tests.kit import say
from tests.kit.history import store_conversation


def _store_5000(machine):
    first = store_conversation(machine, messages=20)
    folder = machine.paths.sessions_of(machine.directory)
    log = (folder / f"{first}.jsonl").read_text()
    for session in (str(uuid.uuid4()) for _ in range(4999)):
        (folder / f"{session}.jsonl").write_text(log.replace(first, session))


@scenario
def conversations(machine):
    warm_up(machine)
    _store_5000(machine)
    store_conversation(machine, messages=2000)
    launch, figures = Launch.of(machine.directory, machine.env, Flags(), interactive=True), {}
    with closing(Link.dial(machine.runtime)) as link:

        def timed(name, request):
            began = time.perf_counter()
            result = link.request(request)
            figures[f"{name} (ms)"] = (time.perf_counter() - began) * 1000
            return result

        for name in ("List 5,000 conversations, first time", "List 5,000 conversations again"):
            assert len(timed(name, ListStored(launch))) > 5000
        latest = q.Open(launch, q.Target(latest=True))
        session = timed("Load the latest of 5,000, with 2,000 messages", latest)
        last = link.request(ListCheckpoints(session)).prompts[-1]
        assert timed("Rewind 2,000 messages by one prompt", Rewind(session, last.prompt))
        assert timed("Branch 2,000 messages", Branch(session))
    return figures


def _launch(machine, *arguments, showing=""):
    with machine.terminal(*arguments) as terminal:
        shown = terminal.first_showed(machine.contender.ready, showing)
        leave(terminal)
    return (shown - terminal.launched) * 1000


def _continue(machine):
    store_conversation(machine, messages=40)
    return _launch(machine, "--continue", showing="Answer 9")


_EVERYDAY = {
    "launch to the full screen": _launch,
    "`--continue`": _continue,
    "`-p`": print_once,
    "`--bg`": lambda machine: machine.dispatch("task", say("Done.")),
    "`agents --json`": lambda machine: machine.timed("agents", "--json")[0],
}


@scenario
def stored_5000(machine):
    """Everyday commands, in turn on this machine and on one with no past."""
    new = Rig(machine.home.path.parent / "new", machine.model)
    _store_5000(machine)
    try:
        warm_up(machine)
        warm_up(new)
        return {
            f"Time with 5,000 stored sessions over time with none: {name} (×)": [
                measure(machine) / measure(new) for _ in range(5)
            ]
            for name, measure in _EVERYDAY.items()
        }
    finally:
        new.shut_down()
