"""What skills, agents, plugins, MCP servers and hooks add to a start and to a call."""

import statistics
import time

from benchmarks import world
from benchmarks.scenarios import scenario, warm_up
from roost.app.protocol.requests import Close, Open, Submit, Target
from tests.kit import call, eventually, say
from tests.kit.extensions import hook
from tests.kit.mcp import config, flags, plain
from tests.kit.service import watching


def _start(machine, watcher, folder):
    """Milliseconds until a session takes a prompt, and until one sent at once reaches the model."""
    machine.model.requests.clear()
    machine.model.will(say("OK."))
    launch = watcher.launch(CLAUDE_CONFIG_DIR=str(machine.home / folder))
    began = time.monotonic()
    session = watcher.request(Open(launch, Target()))
    opened = time.monotonic()
    watcher.request(Submit(session, "hello"))
    request = eventually(lambda: machine.model.requests)[0]
    watcher.request(Close(session, end=True))
    return (opened - began) * 1000, (request.arrived - began) * 1000, request


def _added_by(machine, folder, name, expected):
    with watching(machine) as watcher:
        _start(machine, watcher, folder)
        pairs = [[_start(machine, watcher, each) for each in (folder, "none")] for _ in range(15)]
    assert all(expected in full[2].text and expected not in none[2].text for full, none in pairs)
    return {
        f"{name}: added {until} (ms)": statistics.median(full[n] - none[n] for full, none in pairs)
        for n, until in enumerate(("before it opens", "before the first request"))
    }


def _per_call(machine, step, **options):
    machine.model.requests.clear()
    results = machine.perform(*[step] * 50, as_program=True, **options)
    assert not any(result.get("is_error") for result in results), results
    first, *_, last = machine.model.requests
    return (last.arrived - first.arrived) * 1000 / 50


@scenario
def extensions(machine):
    home, read = machine.home, call("Read", file_path="a.txt")
    world.add_skills(home, "many", 200)
    world.add_agents(home, "many", 50)
    home.write("many/.claude.json", config(**{f"server{n}": plain() for n in range(5)}))
    home.write("plugged/settings.json", world.add_plugins(home, "plugged", 20))
    machine.repo.write("a.txt", "text\n")
    warm_up(machine)
    figures = {
        **_added_by(machine, "many", "200 skills, 50 agents and 5 MCP servers", "- skill-zebra"),
        **_added_by(machine, "plugged", "20 plugins of 3 skills", "- plugin-zebra:skill-zebra"),
        "From one request to the next, with an MCP call (ms)": _per_call(
            machine, call("mcp__box__echo", text="hello"), flags=flags()
        ),
    }
    without = _per_call(machine, read)
    home.write(".claude/settings.json", {"hooks": {"PreToolUse": [hook("echo >> ran")]}})
    figures["A command hook, added to each call (ms)"] = _per_call(machine, read) - without
    assert len(machine.repo.read("ran")) == 50
    return figures
