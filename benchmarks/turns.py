"""What the program adds between one request and the next."""

import statistics
from itertools import pairwise

from benchmarks.harness import usage
from benchmarks.keys import leave, submit
from benchmarks.scenarios import compared, scenario, warm_up
from tests.kit import call, eventually, reply, say, use
from tests.kit.strictness import without_marks

_TURNS = 50
_ALLOWED = ("--allowedTools", "Bash,Edit")


def _overhead(machine, terminal, calls):
    """Mean milliseconds from a reply being ready to the next request, which omits the fake's."""
    model, done = machine.model, f"Finished{calls[0]['name']}"
    model.requests.clear()
    model.will(*(reply(block, chunk=1000) for block in calls), say(done))
    usage.settle()
    submit(terminal, "go")
    # Not by watching the screen, which would take time from the fake model.
    eventually(lambda: len(model.requests) > len(calls), lambda: terminal.screen, patience=120)
    terminal.see(done)
    gaps = (after.arrived - before.answered for before, after in pairwise(model.requests))
    return statistics.mean(gaps) * 1000


def _latest_results(request):
    results = request.results[-_TURNS:]
    assert not any(result.get("is_error") for result in results), results
    return [str(result["content"]) for result in results]


@compared(runs=2)
def turns(machine):
    warm_up(machine)
    source = "".join(f"value_{line} = {line}\n" for line in range(100))
    files = [str(machine.repo.write(f"{n}.py", source)) for n in range(_TURNS)]
    with machine.terminal(*_ALLOWED) as terminal:
        terminal.see(machine.contender.ready)
        read = _overhead(machine, terminal, [use("Read", file_path=file) for file in files])
        assert all("value_99" in result for result in _latest_results(machine.model.last))

        change = {"old_string": "value_50", "new_string": "fifty"}
        edit = _overhead(machine, terminal, [use("Edit", file_path=f, **change) for f in files])
        assert all("fifty = 50" in machine.repo.read(file) for file in files)
        leave(terminal)
    with machine.terminal(*_ALLOWED) as terminal:
        terminal.see(machine.contender.ready)
        echoes = [use("Bash", command=f"echo {n}") for n in range(_TURNS)]
        bash = _overhead(machine, terminal, echoes)
        printed = [int(result.split()[0]) for result in _latest_results(machine.model.last)]
        assert printed == list(range(_TURNS))
        leave(terminal)
    return {
        "Overhead per Read turn, over 50 (ms)": read,
        "Overhead per Edit turn, over 50 (ms)": edit,
        "Overhead per Bash turn, over 50 (ms)": bash,
    }


def _cacheable(request):
    """In the order that the API caches. A change of model or of thinking starts a new cache."""
    body = without_marks(request.body)
    head = [body.get(part) for part in ("model", "thinking", "tools", "system")]
    return [*head, *((m["role"], block) for m in body["messages"] for block in m["content"])]


def _extends(before, after):
    earlier = _cacheable(before)
    return b'"cache_control"' in after.data and _cacheable(after)[: len(earlier)] == earlier


@scenario
def caching(machine):
    """One session goes through what tempts a program to rewrite its prompt."""
    model, repo = machine.model, machine.repo

    def ask(terminal, *calls):
        model.will(*calls, say(done := f"Finished{len(model.requests)}."))
        submit(terminal, "go")
        terminal.see(done)

    repo.write("CLAUDE.md", "Be brief.\n")
    repo.write("deep/CLAUDE.md", "Use tabs here.\n")
    repo.write("deep/a.py", "one = 1\n")
    with machine.terminal(*_ALLOWED) as terminal:
        terminal.see(machine.contender.ready)
        ask(terminal, call("Read", file_path="deep/a.py"))
        ask(terminal, call("Edit", file_path="deep/a.py", old_string="one", new_string="two"))
        ask(terminal, call("Bash", command="git switch -c other && cd deep"))
        repo.write("CLAUDE.md", "Be thorough.\n")
        repo.write(".claude/skills/new/SKILL.md", "---\ndescription: A new skill\n---\nDo it.\n")
        ask(terminal)
        for _ in range(4):
            terminal.type("\x1b[Z")  # Shift+Tab, through the permission modes.
            ask(terminal)
        leave(terminal)
    machine.stop_service()
    with machine.terminal("--continue") as terminal:
        terminal.see(machine.contender.ready)
        ask(terminal, call("Read", file_path=str(repo / "deep/a.py")))
    assert "two = 1" in model.last.results[-1]["content"]
    extending = [_extends(*pair) for pair in pairwise(model.requests)]
    return {"Requests that extend the previous cached prefix (%)": statistics.mean(extending) * 100}
