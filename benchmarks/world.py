"""A machine that has been in use for a while, at the usual size or `times` that.

Of each kind of thing, the last has "zebra" in its name.
"""

import json
import random
import uuid
from contextlib import closing
from datetime import date, timedelta

import msgspec

from roost.app.engine.log import Log
from roost.app.protocol.checklist import Step
from roost.app.protocol.spending import Charge, Day
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.topics.permissions import CallBlocked
from roost.app.protocol.topics.schedules import Schedule, Scheduled
from roost.app.protocol.topics.tasks import ChecklistChanged
from roost.app.protocol.usage import Spend, Usage
from tests.kit.extensions import document, hook
from tests.kit.history import store_conversation

_WORDS = "fix add login cache test build the parser slow page user order report retry why".split()  # noqa: SIM905
_PROSE = "Use this when the task involves the widget pipeline, its queue or its reports. "


def names(kind, count):
    return [*(f"{kind}-{n}" for n in range(count - 1)), f"{kind}-zebra"]


def source(name, verb, lines=250):
    return "".join(f'{name}_{n} = {verb}("{name}", limit={n})  # Step {n}.\n' for n in range(lines))


def log_of(machine, session):
    return machine.paths.sessions_of(machine.directory) / f"{session}.jsonl"


def copier(machine, session):
    """Gives a function that stores a copy of that conversation as it is now, and gives its id."""
    text = log_of(machine, session).read_text()

    def copy():
        log_of(machine, new := str(uuid.uuid4())).write_text(text.replace(session, new))
        return new

    return copy


def store_conversations(machine, count, messages=20):
    copy = copier(machine, first := store_conversation(machine, messages))
    return [first, *(copy() for _ in range(count - 1))]


def store_rows(machine, sessions):
    """As background sessions that were never deleted."""
    for number, (session, name) in enumerate(
        zip(sessions, names("old", len(sessions)), strict=True)
    ):
        row = Row(session[:8], session, str(machine.directory), number, "done", ended=number)
        facts = {"log": str(log_of(machine, session)), "name": name, "prompt": f"task {number}"}
        state = msgspec.to_builtins(row) | facts | {"summary": "Done.", "is_background": True}
        machine.home.write(machine.paths.jobs / row.id / "state.json", state)


def store_eventful_conversation(machine, messages, *, blocked, schedules, steps):
    session, never = store_conversation(machine, messages), 4e9
    with closing(Log(log_of(machine, session), create=False)) as log:
        log.load()
        for name in names("wipe", blocked):
            log.append(CallBlocked(name, "Bash", name, {"command": f"rm -r ../{name}"}, "Unasked"))
        for name in names("check", schedules):
            log.append(Scheduled(Schedule(name, name, never, never, "0 0 1 1 *")))
        log.append(ChecklistChanged(tuple(Step(name, name) for name in names("step", steps))))
    return session


def store_prompts(machine, count):
    """The oldest is "zebra quilt", and the newest "newest"."""
    pick = random.Random(1)
    prompts = [" ".join(pick.choices(_WORDS, k=pick.randint(3, 30))) for _ in range(count)]
    entry = {"time": 0, "project": str(machine.directory), "session": "0" * 36}
    lines = (json.dumps({"prompt": text, **entry}) for text in ["zebra quilt", *prompts, "newest"])
    machine.home.write(machine.paths.roost / "history.jsonl", "\n".join(lines) + "\n")


def store_charges(machine, count):
    """Over 30 days."""
    spend, projects = Spend(Usage(cache_read=50_000, output=500), 0.02), names("/project", 5)
    for ago in range(30):
        day = Day(machine.paths, date.today() - timedelta(ago))
        for project in projects:
            day.add(Charge(project, "claude-opus-5-6", spend))
    for file in machine.paths.spend.glob("*/*.jsonl"):
        file.write_bytes(file.read_bytes() * (count // 30 // len(projects)))


def add_files(machine, count):
    pick = random.Random(1)
    folders = ["/".join(pick.choices(_WORDS, k=pick.randint(1, 4))) for _ in range(count // 20)]
    for n in range(count):
        machine.repo.write(
            f"{pick.choice(folders)}/{'_'.join(pick.choices(_WORDS, k=2))}{n}.py", ""
        )
    machine.repo.write("why/why/why/why/why/zebra_quilt.py", "")


def add_skills(home, folder, count):
    for name in names("skill", count):
        text = document(_PROSE * 60, description=_PROSE * 3, allowed_tools="Read, Bash(make *)")
        home.write(f"{folder}/skills/{name}/SKILL.md", text)


def add_agents(home, folder, count):
    for name in names("agent", count):
        text = document(_PROSE * 30, name=name, description=_PROSE * 2, tools="Read, Grep")
        home.write(f"{folder}/agents/{name}.md", text)


def add_plugins(home, folder, count):
    """Each has three skills. Gives the settings that turn them on."""
    installs = {}
    for name in names("plugin", count):
        root = f"{folder}/plugins/cache/m/{name}/1"
        home.write(f"{root}/.claude-plugin/plugin.json", {"name": name})
        add_skills(home, root, 3)
        installs[f"{name}@m"] = [{"installPath": str(home / root), "version": "1"}]
    home.write(f"{folder}/plugins/installed_plugins.json", {"plugins": installs})
    return {"enabledPlugins": dict.fromkeys(installs, True)}


def rules(count):
    """A multiple of ten."""
    kinds = {
        "allow": ["Bash({} run *)", "Bash({} test *)", "Bash({} go *)", "Bash({} x *)"],
        "ask": ["Bash(* --{} *)"],
        "deny": ["Bash(sudo {} *)", "Bash(rm {} *)", "Read(**/{}/*.key)"],
    }
    kinds["allow"] += ["Bash(git {} *)", "Edit({}/**)"]
    return {
        kind: [form.format(name) for form in forms for name in names("tool", count // 10)]
        for kind, forms in kinds.items()
    }


def hooks(count):
    """None matches a call."""
    return {"PreToolUse": [hook("true", name) for name in names("Tool", count)]}


def name_the_author(machine):
    machine.home.write(".gitconfig", "[user]\nname = Me\nemail = me@example.invalid\n")
