"""Every feature through each interface that has it, at the usual size and at ten times that.

The rows run in order on one machine, and their names give the usual size.
"""

from functools import partial
from pathlib import Path

from benchmarks import world
from benchmarks.harness.grid import Keys, Open, Row, Run, at_two_sizes, look, with_a_watch
from benchmarks.keys import CLEAR_LINE, CTRL_C, DOWN, ESCAPE, LAST, PAGE_UP, VIEWER, pasted
from benchmarks.scenarios import scenario
from roost.app.protocol.topics.fleet import Exec
from tests.kit import call, say
from tests.kit.service import watching

_LIVE = 20
_VIM = ["gg", "dw", "yG", "P", "u", ">G", "u", "G", f"o{LAST}"]


def _store(machine, times):
    home = machine.home
    world.store_rows(machine, world.store_conversations(machine, 500 * times)[: 100 * times])
    world.store_prompts(machine, 10_000 * times)
    world.store_charges(machine, 15_000 * times)
    world.add_skills(home, ".claude", 20 * times)
    world.add_skills(home, ".codex", 20 * times)
    world.add_agents(home, ".claude", 5 * times)
    settings = {"editorMode": "vim", "autoCompactEnabled": False}
    settings |= {"permissions": world.rules(50 * times), "hooks": world.hooks(10 * times)}
    home.write(".claude/settings.json", settings | world.add_plugins(home, ".claude", 2 * times))
    world.name_the_author(machine)


def _questions(kind, times):
    return [call("Bash", command=f"sh -c : {name}") for name in world.names(kind, _LIVE * times)]


def _start_sessions(machine, times):
    """Those that wait for an answer, one with changes to review, and a shell job."""
    with watching(machine) as me:
        machine.model.will(*_questions("first", times))
        rows = [me.dispatch(name, "-n", name) for name in world.names("live", _LIVE * times)]
        me.until(lambda: all(me.rows[row.id].question for row in rows))

        world.add_files(machine, 1_000 * times)
        files = {f"{name}.py": name for name in world.names("part", 2 * times)}
        machine.repo.commit(**{file: world.source(name, "fetch") for file, name in files.items()})
        machine.model.will(say("Rewritten."))
        row = me.sees(me.dispatch("rewrite", "-w", "changed", "-n", "changed"), state="done")
        for file, name in files.items():
            Path(row.worktree, file).write_text(world.source(name, "load"))

        job = f"seq -f 'line %g of a build log' {40_000 * times}; echo zebra"
        me.sees(me.request(Exec(me.launch(), job, "job")), state="done")


def _approve_all(machine, _terminal):
    with watching(machine) as me:
        asked = {id: row.question for id, row in me.listen().items() if row.question}
        for id in asked:
            me.answer(me.rows[id], "yes")
        me.until(lambda: all(me.rows[id].question not in (None, asked[id]) for id in asked))


def _in_a_long_conversation(session, times):
    printing, search = partial(Run, "-p", "-r", session), "/Question 7:\r"
    return [
        Row(
            "Resume 2,000 messages",
            Open("-r", session, until=f"Answer {500 * times - 1}"),
            printed=printing("/usage", until="Prompts"),
        ),
        Row("A turn", Keys("go\r", LAST), printed=printing("go", until=LAST), model=[say(LAST)]),
        Row(
            "`/context`, `/usage` and `/status`",
            [look("/context all", "Free"), look("/usage", "Prompts"), look("/status", "Log")],
            printed=printing("/context", until="Free"),
        ),
        Row(
            "`/btw`, `/recap` and `/copy`",
            [look("/btw why", LAST), Keys("/recap\r", "Recap: "), look("/copy 2", "whole reply")],
            model=[say(LAST)],
        ),
        Row("Page up 10 times", desktop=Keys([PAGE_UP] * 10, "Question", "\x1b[1;5F")),
        Row(
            "Load all of it, and search",
            desktop=[Keys(VIEWER, "unfolded"), Keys(search, "1 match", "q")],
            line=[Keys(VIEWER, "Enter selection"), Keys(search, "7: why is", ESCAPE)],
        ),
        Row("`/export`", Keys(f"/export ~/{session}.txt\r", "Saved")),
        Row(
            "`/permissions`: 50 rules, 10 blocked calls",
            look("/permissions", "wipe-zebra"),
            shell=Run("permissions", "check", "Bash", "tool-zebra run it", until=r"zebra run \*"),
        ),
        Row(
            "`/schedules`: 5; the checklist: 20",
            [look("/schedules", "check-0"), Keys(["\x14"] * 2, "step-0")],
        ),
        Row(
            "`/rewind` one prompt",
            desktop=[
                Keys("/rewind\r", "which prompt"),
                Keys("\r", "enter choose"),
                Keys("\r", "Rewound", CTRL_C),
            ],
            line=[
                Keys("/rewind\r", "Enter selection"),
                Keys("100\r", "Choices"),
                Keys("1\r", "Rewound", CTRL_C),
            ],
        ),
        Row(
            "`/branch`",
            Keys("/branch\r", "This is the copy"),
            printed=printing("--fork-session", "/usage", until="Prompts"),
        ),
        Row(
            "`/compact`",
            Keys("/compact\r", "now has a summary"),
            printed=printing("/compact", until="summarised"),
        ),
        Row(
            "`/clear`",
            Keys("/clear\r", "new conversation"),
            printed=printing("/clear", until="new conversation"),
        ),
    ]


def _with_a_large_set_up():
    return [
        Row("`/resume`: 500 conversations", look("/resume", "Question 0")),
        Row(
            "`/spending`: 15,000 requests a month",
            look("/spending", "project-zebra"),
            shell=Run("usage", until="project-zebra"),
        ),
        Row(
            "`/skills`: 20; `/agents`: 5; `/hooks`: 10",
            [look("/skills", "skill-0"), look("/agents", "agent-0"), look("/hooks", "Tool-0")],
            printed=Run("-p", "/help", until="skill-zebra"),
        ),
        Row(
            "Use a skill",
            Keys("/skill-zebra it\r", LAST),
            printed=Run("-p", "/skill-zebra it", until=LAST),
            model=[say(LAST)],
        ),
        Row("`/plugin`: 2", look("/plugin", "plugin-0"), shell=Run("plugin", "ls", until="zebra")),
        Row(
            "`/import`: 20 skills",
            Keys("/import codex\r", "skill-0", CTRL_C),
            shell=Run("import", "--dry-run", until="skill-zebra"),
        ),
        Row(
            "`/help`, `/config`, `/model` and `/memory`",
            [
                look("/help", "Send, or queue"),
                look("/config", "editorMode"),
                look("/model", "sonnet"),
                look("/memory", "all your projects"),
            ],
        ),
        Row(
            "`/doctor`",
            look("/doctor", "git version"),
            line=Keys("/doctor\r", "git version"),
            shell=Run("doctor", until="git version"),
        ),
        Row("`purge --dry-run`", shell=Run("purge", "/project-zebra", "--dry-run", until="spend")),
    ]


def _in_the_prompt(times):
    lines = 500 * times
    draft = "".join(f"line {n} of a long draft, with (some) words\r" for n in range(lines))
    return [
        Row("Search 10,000 prompts", Keys(["\x12", *"quilt"], "zebra quilt", CTRL_C)),
        Row(
            "Complete one of 1,000 files, and an emoji",
            [
                Keys([*"@zebra_q\t"], "uilt.py", CLEAR_LINE),
                Keys([*":zebr\t"], "🦓", CLEAR_LINE),
            ],
        ),
        Row(
            "Paste 500 lines, and open them",
            [Keys(pasted(draft), "lines"), Keys("\t", f"line {lines - 1} ", ESCAPE)],
        ),
        Row("Nine vim commands on them", Keys(_VIM, LAST, CTRL_C)),
    ]


def _in_a_fleet(machine, times):
    return [
        Row(
            "List 20 waiting sessions and 100 old ones",
            Open("agents", until="live-zebra"),
            shell=Run("agents", "--json", "--all", until="old-zebra"),
        ),
        Row("Down 10 rows", Keys([DOWN] * 10, "live-")),
        Row("Peek", Keys(" ", "sh -c", ESCAPE), shell=Run("logs", "live-zebra", until="sh -c")),
        Row("The inbox", Keys("\x1bi", "sh -c", ESCAPE), shell=Run("inbox", until="live-zebra")),
        Row(
            "All 20 run their command, and ask again",
            Keys([partial(_approve_all, machine)], "live-zebra"),
            model=_questions("next", times),
        ),
        Row(
            "Start one more",
            Keys("a new task\r", f"{LAST}|finished"),
            shell=Run("--bg", "a new task", until="attach"),
            model=[say(LAST)],
        ),
        Row(
            "Delete one, and restore it",
            shell=[
                Run("rm", "old-zebra", until="removed|deleted"),
                Run("restore", "old-zebra", until="restored"),
            ],
        ),
        Row("`ps`", shell=Run("ps", until="live-zebra")),
        Row(
            "Attach, and read a diff of 1,000 lines",
            desktop=[Open("attach", "changed", until="Rewritten"), Keys("/diff\r", "part-0_9")],
            line=[
                Open("attach", "changed", until="Rewritten"),
                Keys("/diff\r", "Enter selection"),
                Keys("1\r", "part-0_9"),
            ],
            shell=Run("diff", "changed", until="zebra_249 = load"),
        ),
        Row(
            "A shell job's output: 1 MB",
            Open("attach", "job", until="zebra"),
            shell=Run("logs", "job", until="zebra"),
        ),
    ]


def _furnish(machine, times):
    _store(machine, times)
    events = {"blocked": 10 * times, "schedules": 5 * times, "steps": 20 * times}
    long = world.store_eventful_conversation(machine, 2_000 * times, **events)
    copy = world.copier(machine, long)
    machine.start_service()
    _start_sessions(machine, times)
    return lambda: [
        *_in_a_long_conversation(copy(), times),
        *_with_a_large_set_up(),
        *_in_the_prompt(times),
        *_in_a_fleet(machine, times),
    ]


@scenario
def features(machine):
    return at_two_sizes(machine, "Features", _furnish)


@scenario
def features_watched(machine):
    return with_a_watch(machine, "Features", _furnish)
