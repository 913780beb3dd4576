"""Print mode's streams, with a running worker."""

import json
import time

from benchmarks.scenarios import scenario, warm_up
from tests.kit import say

_STREAMS = ("--input-format", "stream-json", "--output-format", "stream-json")
_MESSAGE = json.dumps({"type": "user", "message": {"role": "user", "content": "hi"}}) + "\n"


@scenario
def scripting(machine):
    def milliseconds(replies, *flags):
        machine.model.will(*replies)
        began = time.monotonic()
        done = machine.run(*_STREAMS, *flags, stdin=_MESSAGE * len(replies))
        assert done.stdout.count('"subtype":"success"') == len(replies), done.stderr
        return (time.monotonic() - began) * 1000

    warm_up(machine)
    one = milliseconds([say("Hello.")])
    many = milliseconds([say("Hello.") for _ in range(101)])
    long = milliseconds([say("word " * 20_000, chunk=5)], "--include-partial-messages")
    return {
        "stream-json, one turn, warm (ms)": one,
        "Each further message (ms)": (many - one) / 100,
        "20,000 partial messages, unpaced (ms)": long,
    }
