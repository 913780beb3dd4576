"""What a turn can bring, through each interface, at the usual size and at ten times that."""

import inspect
import json
import random
import time

from benchmarks import world
from benchmarks.harness.grid import Keys, Open, Row, Run, at_two_sizes, with_a_watch
from benchmarks.keys import ESCAPE, LAST, PAGE_DOWN, PAGE_UP, VIEWER
from benchmarks.scenarios import scenario
from tests.kit import call, reply, say, use
from tests.kit.mcp import config, plain

_ALLOWED = ("--allowedTools", "Bash,Edit(notes/**),mcp__server-zebra")
_STREAMING = ("--output-format", "stream-json", "--include-partial-messages")
_MESSAGE = json.dumps({"type": "user", "message": {"role": "user", "content": "hi"}}) + "\n"


def _code(lines, margin=""):
    source = inspect.getsource(inspect).splitlines() * 2
    return "".join(f"{margin}{line}\n" for line in source[:lines])


def _chinese(characters):
    pick = random.Random(1)
    text = "".join(chr(pick.randrange(0x4E00, 0x6000)) for _ in range(characters))
    return "\n\n".join(text[start : start + 400] for start in range(0, characters, 400))


def _table(rows):
    body = (f"| `item_{n}` | **kind** {n % 7} | {n * 37} | about row {n} |\n" for n in range(rows))
    return "| Name | Kind | Size | Note |\n|---|---|--:|---|\n" + "".join(body)


def _streamed(text):
    """In a hundred pieces, over half a second."""
    return say(f"{text}\n\n{LAST}", pace=200, chunk=len(text) // 100)


def _drag_the_edge(terminal):
    for columns in range(111, 121):
        time.sleep(0.05)
        terminal.resize(columns, 40)


def _turn(what, *model, prompt="go"):
    """Each has a conversation of its own, so that no earlier end is taken for this one's."""
    printed = Run("-p", prompt, *_STREAMING, *_ALLOWED, until=f'"result":"[^\n]*{LAST}')
    return Row(what, Keys(f"{prompt}\r", LAST, "/clear\r"), printed=printed, model=model)


def _replies(times):
    listed = f"- A:\n  ````python\n{_code(500 * times, '  ')}  ````"
    nested = "- top\n" + "  - an item with *stress*\n" * 200 * times
    code, table = f"````python\n{_code(500 * times)}````", _table(50 * times)
    return [
        _turn("A reply of 500 lines of code", _streamed(code)),
        _turn("The same in a list", _streamed(listed)),
        _turn("50 rows of a table", _streamed(table)),
        _turn("200 nested list items", _streamed(nested)),
        _turn("4,000 Chinese characters", _streamed(_chinese(4_000 * times))),
        _turn("20,000 characters in one line", _streamed("Some `code`, **bold**. " * 870 * times)),
        Row(
            "The code and the table, with 10 resizes",
            Keys(["go\r", _drag_the_edge], LAST, "/clear\r"),
            model=[_streamed(f"{code}\n\n{table}")],
        ),
    ]


def _calls(machine, times):
    done, code = say(LAST), _code(500 * times)
    flood = f"yes 'a line of a build log, of a usual length' | head -c {10 * times}M"
    machine.repo.write("code.py", code)
    rewrite = call("Edit", file_path="code.py", old_string=code, new_string=code.replace("e", "E"))
    rewrite.chunk = 1000
    notes = [
        call("Write", file_path=f"notes/{time.time()}.md", content="A note.\n")
        for _ in range(5 * times)
    ]
    agents = [
        use("Agent", description=name, prompt="look", run_in_background=False)
        for name in world.names("scout", 2 * times)
    ]
    tasks = [
        use("Bash", command=f"echo {name}; sleep 1000", run_in_background=True)
        for name in world.names("task", 2 * times)
    ]
    return [
        _turn("10 MB of command output", call("Bash", command=flood), done),
        Row(
            "The same from `!`",
            Keys(f"!{flood}\r", f"(?s)length.*{LAST}", "/clear\r"),
            model=[done],
        ),
        _turn(
            "5 writes in a worktree, under a skill and 50 rules",
            call("EnterWorktree"),
            *notes,
            call("ExitWorktree", action="keep"),
            done,
            prompt="/skill-zebra it",
        ),
        _turn("2 subagents", reply(*agents), *[say("Found.")] * len(agents), done),
        Row(
            "Approve an edit of 500 lines",
            desktop=[Keys("go\r", "enter choose"), Keys([PAGE_DOWN] * 10), Keys("y", LAST)],
            line=[Keys("go\r", "Enter selection"), Keys("y\r", LAST)],
            model=[call("Read", file_path="code.py", limit=1), rewrite, done],
        ),
        Row(
            "Unfold it, and page up 10 times",
            desktop=[Keys(VIEWER, "unfolded"), Keys([PAGE_UP] * 10, "E", "q")],
        ),
        Row(
            "Start 2 background commands, and `/tasks`",
            [Keys("go\r", LAST), Keys("/tasks\r", r"task-\d", ESCAPE)],
            model=[reply(*tasks), done],
        ),
    ]


def _furnish(machine, times):
    world.add_skills(machine.home, ".claude", 1)
    plugin = world.add_plugins(machine.home, ".claude", 1)
    machine.home.write(".claude/settings.json", plugin | {"permissions": world.rules(50 * times)})
    machine.repo.commit(README="A project.\n")
    machine.start_service()
    servers = config(**{name: plain() for name in world.names("server", times)})
    machine.home.write("servers.json", servers)
    with_servers = ("--mcp-config", machine.home / "servers.json")
    machine.timed("-p", "/mcp", *with_servers)  # Or the first interface would pay for imports.
    messages = 10 * times
    return lambda: [
        Row(
            "Start, and a first turn",
            Open("hi", *_ALLOWED, until="Hello"),
            printed=Run("-p", "hi", until="Hello"),
            model=[say("Hello.\n```python\npass\n```")],
        ),
        *_replies(times),
        *_calls(machine, times),
        Row(
            "Start 1 MCP server, and `/mcp`",
            [Open(*with_servers, until="manual mode"), Keys("/mcp\r", "server-zebra", ESCAPE)],
            printed=Run("-p", "/mcp", *with_servers, until="server-zebra.*connected"),
        ),
        Row(
            "10 messages as `stream-json`",
            printed=Run(
                "--input-format", "stream-json", *_STREAMING, stdin=_MESSAGE * messages, until=LAST
            ),
            model=[say(LAST)] * messages,
        ),
        Row(
            "100 kB on stdin",
            printed=Run("-p", "go", stdin="A line of a log.\n" * 6_000 * times, until=LAST),
            model=[say(LAST)],
        ),
    ]


@scenario
def payloads(machine):
    return at_two_sizes(machine, "Payloads", _furnish)


@scenario
def payloads_watched(machine):
    return with_a_watch(machine, "Payloads", _furnish)
