"""What MCP servers add to a session."""

import statistics
import time

from benchmarks.scenarios import scenario, warm_up
from tests.kit import call, say
from tests.kit.mcp import config, flags, plain


@scenario
def mcp_servers(machine):
    def first_request():
        machine.model.will(say("OK."))
        began = time.monotonic()
        assert machine.run("-p", "hello").stdout == "OK.\n"
        return (machine.model.last.arrived - began) * 1000

    warm_up(machine)
    machine.model.requests.clear()
    machine.perform(*[call("mcp__box__echo", text="hello")] * 50, flags=flags())
    requests = machine.model.requests
    per_call = (requests[-1].arrived - requests[0].arrived) * 1000 / 50
    with_five, with_none = [], []
    for _ in range(15):
        path = machine.home.write(".claude.json", config(**{f"s{n}": plain() for n in range(5)}))
        with_five.append(first_request())
        assert "s4 is" in machine.model.last.text
        path.unlink()
        with_none.append(first_request())
    added = statistics.median(with_five) - statistics.median(with_none)
    return {
        "5 MCP servers, added to a warm start (ms)": added,
        "From one request to the next, with an MCP call (ms)": per_call,
    }
