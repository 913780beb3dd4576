"""Each scenario checks that the work was really done, and gives its figures by name."""

import itertools
import statistics
import time

import psutil

from tests.kit import call, eventually, say
from tests.kit.history import store_conversation

SIZE = (120, 40)
SCENARIOS = {}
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


def scenario(function):
    SCENARIOS[function.__name__] = function
    return function


def warm_up(machine):
    """Leave the service running with the SDK loaded, as it is after any first use."""
    machine.model.will(say("Warm."))
    with machine.terminal("hello", size=SIZE) as terminal:
        terminal.see("Warm.")
        terminal.type("/exit\r")
        terminal.wait()
    machine.model.requests.clear()


def processes(machine, terminal):
    service = machine.service
    return [psutil.Process(pid) for pid in (terminal.process.pid, service.pid, service.supervisor)]


def cpu_seconds(group):
    return sum(process.cpu_times().user + process.cpu_times().system for process in group)


def arrival(terminal, text, start=0):
    """When `text` first reached the terminal, looking from chunk number `start`."""
    return eventually(
        lambda: next((at for at, data in terminal.chunks[start:] if text.encode() in data), None)
    )


def stream(machine, *, while_typing):
    warm_up(machine)
    markdown = (
        "".join(_SECTION.format(n) for n in range(200))[: 20_000 * 4 - 16] + "\n```\n\nFINISHED"
    )
    reply = say(markdown, pace=500, chunk=4)
    machine.model.will(reply)
    echoes = []
    with machine.terminal(size=SIZE) as terminal:
        terminal.see("context")
        group = processes(machine, terminal)
        before = cpu_seconds(group)
        terminal.type("go\r")
        for key in itertools.cycle("αβγδεζηθικ"):
            if reply.ended_at:
                break
            time.sleep(0.11)
            if while_typing:
                seen, pressed = len(terminal.chunks), time.monotonic()
                terminal.type(key)
                echoes.append(arrival(terminal, key, seen) - pressed)
                terminal.type("\x7f")
        shown = arrival(terminal, "FINISHED", max(len(terminal.chunks) - 200, 0))
        return shown - reply.ended_at, cpu_seconds(group) - before, echoes


@scenario
def streaming(machine):
    lag, cpu, _ = stream(machine, while_typing=False)
    return {
        "20,000 tokens at 500/s: on screen after the end (ms)": lag * 1000,
        "20,000 tokens at 500/s: CPU, all processes (s)": cpu,
    }


@scenario
def typing(machine):
    *_, echoes = stream(machine, while_typing=True)
    percentiles = statistics.quantiles(echoes, n=100)
    return {f"Key echo during that reply, p{n} (ms)": percentiles[n - 1] * 1000 for n in (50, 99)}


@scenario
def reopening(machine):
    session, figures = store_conversation(machine, messages=2000), {}
    for state in ("cold", "warm"):
        began = time.monotonic()
        with machine.terminal("-r", session, size=SIZE) as terminal:
            figures[f"Reopen 2,000 messages, {state} (ms)"] = (
                arrival(terminal, "Answer 499") - began
            ) * 1000
            machine.model.will(say(f"Still here, {state}."))
            terminal.type("one more")
            terminal.see("> one more")
            pressed = time.monotonic()
            terminal.type("\r")
            terminal.see(f"Still here, {state}.")
            figures[f"Then Enter to request, {state} (ms)"] = (
                machine.model.last.arrived - pressed
            ) * 1000
            assert len(machine.model.last.body["messages"]) > 2000
            terminal.type("/exit\r")
            terminal.wait()
    return figures


@scenario
def turns(machine):
    warm_up(machine)
    model, figures = machine.model, {}
    for n in range(50):
        machine.repo.write(f"{n}.py", "".join(f"value_{line} = {line}\n" for line in range(100)))
    for tool, step in {
        "Read": lambda n: call("Read", file_path=f"{n}.py"),
        "Edit": lambda n: call(
            "Edit", file_path=f"{n}.py", old_string="value_50 ", new_string="fifty "
        ),
        "Bash": lambda n: call("Bash", command=f"echo {n}"),
    }.items():
        model.requests.clear()
        model.will(*map(step, range(50)), say(f"Finished{tool}"))
        with machine.terminal("--allowedTools", "Bash,Edit", size=SIZE) as terminal:
            terminal.see("context")
            terminal.type("go\r")
            arrival(terminal, f"Finished{tool}")
        assert [result.get("is_error") for result in model.last.results] == [None] * 50
        figures[f"{tool} turn on the desktop, mean of 50 (ms)"] = (
            (model.last.arrived - model.requests[0].arrived) * 1000 / 50
        )
    return figures


@scenario
def printing(machine):
    def once():
        machine.model.will(say("Hello."))
        began = time.monotonic()
        assert machine.run("-p", "hi").stdout == "Hello.\n"
        return (time.monotonic() - began) * 1000

    cold = once()
    warm_up(machine)
    return {
        "-p, one turn, cold (ms)": cold,
        "-p, one turn, warm (ms)": once(),
        "First request (kB)": len(machine.model.last.data) / 1000,
    }


@scenario
def idling(machine):
    warm_up(machine)
    began = time.monotonic()
    with machine.terminal(size=SIZE) as terminal:
        launched = arrival(terminal, "context") - began
        group = processes(machine, terminal)
        time.sleep(1)
        before = cpu_seconds(group)
        time.sleep(10)
        return {
            "Launch to the full screen, warm (ms)": launched * 1000,
            "Idle, one session: CPU (% of a core)": (cpu_seconds(group) - before) * 10,
            "Idle, one session: memory, PSS (MiB)": sum(p.memory_full_info().pss for p in group)
            / 2**20,
        }
