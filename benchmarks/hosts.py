"""A session on another machine, over a real sshd with 100 ms of round trip."""

import time

from benchmarks.scenarios import SIZE, scenario
from benchmarks.switching import timed
from roost.app.protocol.topics.fleet import Revive
from tests.kit.history import store_conversation
from tests.kit.hosts import other_machine, set_hosts, ssh_between
from tests.kit.service import watching

_MESSAGES = 2000
_ONE_WAY_SECONDS = 0.05


@scenario
def hosts(machine):
    root = machine.home.path.parent
    devbox = other_machine(root / "devbox", machine.model)
    try:
        with watching(devbox) as there:
            there.request(Revive(there.launch(), store_conversation(devbox, _MESSAGES)))
        set_hosts(machine, devbox={"ssh": "devbox"})
        with (
            ssh_between(machine, devbox, root / "ssh", _ONE_WAY_SECONDS),
            # Too narrow for a preview, which would have fetched it already.
            machine.terminal("agents", size=(80, SIZE[1])) as terminal,
        ):
            terminal.see("@devbox")
            terminal.type("\x1b[B")
            time.sleep(1)
            attaching, _ = timed(terminal, "\x1b[C", f"Question {_MESSAGES // 4 - 1}")
            echo, _ = timed(terminal, "§", "§")
    finally:
        devbox.shut_down()
    return {
        f"Attach to {_MESSAGES:,} messages on a host, 100 ms away (ms)": attaching,
        "Key to echo there (ms)": echo,
    }
