"""What servers and plugins add to the start of an interactive session."""

import statistics
import time

from benchmarks.scenarios import scenario, warm_up
from roost.app.protocol.requests import Close, Open, Submit, Target
from tests.kit import eventually, say
from tests.kit.extensions import document
from tests.kit.mcp import plain
from tests.kit.service import watching

_PROSE = "Use this when the task involves the widget pipeline, its queue or its reports. "
_SKILL = document(_PROSE * 60, description=_PROSE * 3)


def start(machine, watcher, folder):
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


def added_by(machine, name, expected):
    warm_up(machine)
    with watching(machine) as watcher:
        start(machine, watcher, "full")
        pairs = [[start(machine, watcher, each) for each in ("full", "none")] for _ in range(15)]
    assert all(expected in full[2].text and expected not in none[2].text for full, none in pairs)
    return {
        f"{name}, {until} (ms)": statistics.median(full[n] - none[n] for full, none in pairs)
        for n, until in enumerate(("to open", "to the first request"))
    }


@scenario
def set_up_with_servers(machine):
    home = machine.home
    for n in range(200):
        home.write(f"full/skills/skill-{n}/SKILL.md", _SKILL)
    for n in range(50):
        home.write(f"full/agents/{n}.md", document(_PROSE * 30, name=f"a{n}", description=_PROSE))
    home.write("full/.claude.json", {"mcpServers": {f"server{n}": plain() for n in range(5)}})
    return added_by(machine, "200 skills, 50 agents, 5 servers", "- skill-199")


@scenario
def many_plugins(machine):
    home, installs = machine.home, {}
    for n in range(20):
        root = home.write(
            f"full/plugins/cache/m/p{n}/1/.claude-plugin/plugin.json", {"name": f"p{n}"}
        )
        installs[f"p{n}@m"] = [{"installPath": str(root.parents[1]), "version": "1"}]
        for skill in range(3):
            home.write(root.parents[1] / f"skills/s{skill}/SKILL.md", _SKILL)
    home.write("full/plugins/installed_plugins.json", {"plugins": installs})
    home.write("full/settings.json", {"enabledPlugins": dict.fromkeys(installs, True)})
    return added_by(machine, "20 plugins of 3 skills", "- p19:s2")
