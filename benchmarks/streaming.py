"""A long, fast reply in Markdown, and typing while it arrives."""

import itertools

from benchmarks.harness import usage
from benchmarks.keys import LAST, arrival, echo, percentiles, submit
from benchmarks.scenarios import compared, warm_up
from tests.kit import eventually, say

_TOKENS, _CHARACTERS_PER_TOKEN = 20_000, 4
_SECTION = """## Step {0}: the `loader_{0}` module

The cache is keyed by **path** alone, so after a file changes `load()` still returns the old
entry. That is why run {0} of the suite failed while the runs around it passed.

- Add the file's size and time to the key.
- Leave the callers as they are: they only see *fresher* data.

```python
def load_{0}(path: Path) -> Config:
    key = (path, path.stat().st_mtime_ns)  # was: path
    if key not in CACHE:
        CACHE[key] = parse(path.read_text("utf-8"), strict=True)
    return CACHE[key]
```

| Case | Before | After |
|---|--:|--:|
| cold | {0} ms | {0} ms |
| changed | stale | fresh |

"""


def stream(machine, *, while_typing):
    warm_up(machine)
    markdown = "".join(map(_SECTION.format, range(200)))[: _TOKENS * _CHARACTERS_PER_TOKEN]
    whole_sections = markdown.rpartition("## ")[0]
    reply = say(whole_sections + LAST, pace=500, chunk=_CHARACTERS_PER_TOKEN)
    machine.model.will(reply)
    with machine.terminal() as terminal:
        terminal.see(machine.contender.ready)
        usage.settle()
        before = usage.cpu_seconds()
        submit(terminal, "go")
        eventually(lambda: machine.model.requests)
        typed = echo(terminal) if while_typing else ()
        echoes = list(itertools.takewhile(lambda _: not reply.ended_at, typed))
        eventually(lambda: reply.ended_at, patience=60)
        shown = arrival(terminal, LAST)
        usage.settle()
        cpu = usage.cpu_seconds() - before
        arrival(terminal, "loader_70")  # The middle of the reply was drawn too.
    return (shown - reply.ended_at) * 1000, cpu, echoes


@compared(runs=1)
def streaming(machine):
    lag, cpu, _ = stream(machine, while_typing=False)
    return {
        "CPU to show 20,000 tokens of Markdown at 500 tokens/s (s)": cpu,
        "From that reply's end until it is all on screen (ms)": lag,
    }


@compared(runs=1)
def typing(machine):
    *_, echoes = stream(machine, while_typing=True)
    return percentiles("Key echo during that reply", echoes)
