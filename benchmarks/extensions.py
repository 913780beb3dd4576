"""What a large set-up of skills and agents, and a hook, add to a session."""

import statistics
import time

from benchmarks.scenarios import scenario, warm_up
from tests.kit import call, say
from tests.kit.extensions import document, hook

_PROSE = "Use this when the task involves the widget pipeline, its queue or its reports. "


def first_request(machine):
    """Milliseconds from starting `roost -p` until its request arrives, and that request."""
    machine.model.will(say("OK."))
    began = time.monotonic()
    assert machine.run("-p", "hello").stdout == "OK.\n"
    return (machine.model.last.arrived - began) * 1000, machine.model.last


@scenario
def large_set_up(machine):
    warm_up(machine)
    folder, aside = machine.home / ".claude", machine.home / "aside"
    for n in range(200):
        text = document(_PROSE * 60, description=_PROSE * 3, allowed_tools="Read, Bash(make *)")
        machine.home.write(f".claude/skills/skill-{n}/SKILL.md", text)
    for n in range(50):
        text = document(_PROSE * 30, name=f"agent-{n}", description=_PROSE * 2, tools="Read, Grep")
        machine.home.write(f".claude/agents/agent-{n}.md", text)
    unread, _ = first_request(machine)
    with_all, with_none = [], []
    for _ in range(15):
        delay, full = first_request(machine)
        with_all.append(delay)
        folder.rename(aside)
        delay, bare = first_request(machine)
        with_none.append(delay)
        aside.rename(folder)
    assert "- skill-199" in full.text and "- agent-49" in full.text and "skill-" not in bare.text
    usual = statistics.median(with_none)
    return {
        "200 skills and 50 agents, added to a warm start (ms)": statistics.median(with_all) - usual,
        "The same, when the worker first reads them (ms)": unread - usual,
        "First request with nothing configured (kB)": len(bare.data) / 1000,
    }


@scenario
def hooked_calls(machine):
    def per_call():
        machine.model.requests.clear()
        machine.perform(*[call("Read", file_path="a.txt")] * 50)
        requests = machine.model.requests
        return (requests[-1].arrived - requests[0].arrived) * 1000 / 50

    warm_up(machine)
    machine.repo.write("a.txt", "text\n")
    without = per_call()
    machine.home.write(".claude/settings.json", {"hooks": {"PreToolUse": [hook("echo >> ran")]}})
    added = per_call() - without
    assert len(machine.repo.read("ran")) == 50
    return {"A command hook, added to each call (ms)": added}
