"""A session on another machine, over a real sshd with 100 ms of round trip."""

from benchmarks.keys import DOWN, RIGHT, answer_ms
from benchmarks.scenarios import scenario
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
            machine.terminal("agents", size=(80, 40)) as terminal,
        ):
            terminal.see("@devbox")
            terminal.type(DOWN)
            attaching = answer_ms(terminal, RIGHT, f"Question {_MESSAGES // 4 - 1}", pause=1)
            echoed = answer_ms(terminal, "§", "§")
    finally:
        devbox.shut_down()
    return {
        f"Attach to {_MESSAGES:,} messages on a host, 100 ms away (ms)": attaching,
        "Key to echo there (ms)": echoed,
    }
