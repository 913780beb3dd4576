import uuid

from roost.app.engine.log import Log
from roost.app.protocol import records as r
from roost.app.protocol.usage import Spend, Usage
from tests.kit.script import text, use

QUESTION = "Question {0}: why is the cache stale?"
FILE_READ = "\n".join(f"{n}\tvalue_{n} = compute({n})" for n in range(1, 41))
ANSWER = """Answer {0}: the cache is keyed by **path**, so `load()` sees a stale entry.

- The key should include the file's size.
- Callers need no change.

```python
def load(path):
    return CACHE[path, path.stat().st_size]  # {0}
```
"""


def store_conversation(machine, messages):
    """Write a finished conversation, four messages to a turn, and give its id."""
    session, model = str(uuid.uuid4()), "claude-opus-5-6"
    log = Log(machine.paths.sessions_of(machine.directory) / f"{session}.jsonl", create=True)
    log.append(r.SessionStarted(r.LOG_VERSION, session, str(machine.directory), True))
    log.append(r.Configured(model, "default"))
    for turn in range(messages // 4):
        call, spend = f"toolu_old_{turn}", Spend(Usage(cache_read=turn * 500, output=100), 0.001)
        for record in (
            r.Prompted(QUESTION.format(turn)),
            r.Replied(
                model,
                [use("Read", file_path="cache.py") | {"id": call}],
                "tool_use",
                spend,
                1,
                {call: "cache.py"},
            ),
            r.CallStarted(call),
            r.CallEnded(call, "done", FILE_READ, "40 lines"),
            r.Replied(model, [text(ANSWER.format(turn))], "end_turn", spend, 1),
            r.TurnEnded("done"),
        ):
            log.append(record)
    log.close()
    return session
