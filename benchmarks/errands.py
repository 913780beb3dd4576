"""What `features` and `payloads` leave out, at the usual size and at ten times that.

The rows run in order on one machine, and their names give the usual size.
"""

import json
import re
import shutil
from contextlib import ExitStack
from functools import partial

from websockets.sync.client import connect

from benchmarks import world
from benchmarks.harness.grid import Do, Keys, Open, Row, Run, at_two_sizes, look, with_a_watch
from benchmarks.harness.usage import settle
from benchmarks.keys import DOWN, ESCAPE, LAST
from benchmarks.scenarios import scenario
from roost.app.engine.features import web_fetch
from roost.app.protocol.topics.fleet import Revive
from tests.kit import call, reply, say, text
from tests.kit.audio import microphone_of, speech_model, spoken
from tests.kit.classifier import ALLOW
from tests.kit.folder import Folder
from tests.kit.history import store_conversation
from tests.kit.hosts import pipe_to, set_hosts
from tests.kit.mcp import browser, config, flags, plain
from tests.kit.service import watching
from tests.kit.site import Site
from tests.mcp.servers.remote import Remote
from tests.plugins.conftest import commit, stock

_JUDGES = ("You guard a coding agent", "A coding agent has stopped", web_fetch.INSTRUCTIONS)
_ALLOWED = ["WebFetch(domain:127.0.0.1)", "WebSearch", "Bash(sh rewrite.sh)"]
_SECTION = (
    '<section><h2>Part {0}</h2><p>Call <a href="/api/{0}"><code>load_{0}()</code></a> to read '
    "a <em>stale</em> entry again.</p><ul><li>It takes a path.</li><li>It never blocks.</li></ul>"
    '<pre><span class="n">load_{0}</span><span class="p">(path)</span></pre></section>\n'
)
_PALETTE, _LINK = "\x1bOP", r"http://127\.0\.0\.1:\d+/[\w-]+/"


def _having_read(words, answer):
    return lambda request: answer if words in request.text else say("It was not sent.")


def _visit(link, until):
    """As a page does. A real browser's CPU time would be counted as Roost's."""
    address = f"{link.replace('http', 'ws', 1)}ws?width=120&height=40"
    with connect(address, origin=link.rsplit("/", 2)[0], proxy=None, max_size=None) as page:
        while until not in str(page.recv(60)):
            pass


def _serve_and_visit(user):
    with user.machine.start("remote-control") as server, ExitStack() as ending:
        ending.callback(server.terminate)
        _visit(server.stdout.readline().strip(), "changed")


def _in_a_long_conversation(session, times):
    last, printing = f"Question {500 * times - 1}", partial(Run, "-p", "-r", session)
    auto, allow = ("--permission-mode", "auto"), _having_read(last, say(ALLOW))
    judged = [step for n in range(5) for step in (call("Bash", command=f"sh -c : {n}"), allow)]
    met = _having_read(last, say(json.dumps({"verdict": "met", "reason": "It shows."})))
    visit = Do(lambda user: _visit(re.search(_LINK, user.terminal.screen)[0], last))
    return [
        Row("Resume 2,000 messages", Open("-r", session, *auto, until=last)),
        Row(
            "5 calls that auto mode judges",
            Keys("go\r", LAST),
            printed=printing("go", *auto, until=LAST),
            model=[*judged, say(LAST)],
        ),
        Row(
            "`/goal`",
            Keys("/goal it works\r", "Goal met"),
            printed=printing("/goal it works", until="It works"),
            model=[say("It works."), met],
        ),
        Row(
            "`/subtask`",
            Keys("/subtask look\r", "Noted"),
            model=[_having_read(last, say("Found.")), allow, say("Noted.")],
        ),
        Row(
            "Remote Control, and a page that connects",
            desktop=[Keys("/rc\r", "enter choose"), visit, Keys("3", "is off")],
            line=[Keys("/rc\r", "Enter selection"), visit, Keys("3\r", "is off")],
            shell=Do(_serve_and_visit),
        ),
        Row("`/fork`", Keys("/fork\r", "session waiting")),
        Row("`/cd`", Keys("/cd why\r", "Now in")),
        Row("`/loop`", Keys("/loop 1d check\r", "Green"), model=[say("Green.")]),
    ]


def _on_the_web(site, times):
    sections = "".join(map(_SECTION.format, range(1_000 * times)))
    url = site.serve(f"/{times}", f"<html><body><main>{sections}</main>".encode())
    pages = [
        {"type": "web_search_result", "url": f"{url}/{name}", "encrypted_content": "x" * 4_000}
        for name in world.names("page", 10 * times)
    ]
    found = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": pages}

    def row(what, tool, answer, result):
        def end(request):
            return say("Read it." if result in request.results[-1]["content"] else "It is missing.")

        printed = Run("-p", "go", until="Read it")
        return Row(
            what, Keys("go\r", "Read it", "/clear\r"), printed=printed, model=[tool, answer, end]
        )

    fetch, search = call("WebFetch", url=url, prompt="How?"), call("WebSearch", query="roost")
    return [
        Row("Start", Open(until="manual mode")),
        row("WebFetch: 260 kB of HTML", fetch, _having_read("## Part 500", say("Load.")), "Load."),
        row("WebSearch: 10 results", search, reply(found, text("Here.")), "page-zebra"),
    ]


def _choosing(microphone, times):
    speech = spoken("Open the window. " * times)
    return [
        Row(
            "The palette",
            desktop=[Keys(_PALETTE, "Do what"), Keys([*"/theme"], "Pick a theme", ESCAPE)],
        ),
        Row(
            "`/theme`: 5 of your own",
            desktop=[Keys("/theme\r", "current"), Keys([DOWN] * 10, "theme-0", ESCAPE)],
            line=look("/theme", "theme-0"),
        ),
        Row("`/sandbox`: 50 rules", look("/sandbox", "(?i)overrides")),
        Row(
            "`/login`",
            desktop=[Keys("/login\r", "API key"), Keys(["key", "\r"], "Saved")],
            line=[Keys("/login\r", "Enter selection"), Keys("1\r", "Key"), Keys("key\r", "Saved")],
        ),
        Row(
            "Dictate a sentence",
            line=[
                Keys("/voice tap\r", "enabled"),
                Keys(" ", "recording"),
                Keys([lambda _: microphone.play(speech), " "], "Opened"),
                Keys("/voice off\r", "disabled"),
            ],
            model=[_having_read("window", say("Opened."))],
        ),
    ]


def _in_the_sandbox(times):
    confined = ("--settings", json.dumps({"sandbox": {"enabled": True, "failIfUnavailable": True}}))
    commands = [call("Bash", command=f"sh -c : {n}") for n in range(5 * times)]
    return Row(
        "5 commands in the sandbox",
        Open("go", *confined, until=LAST),
        printed=Run("-p", "go", *confined, until=LAST),
        model=[*commands, say(LAST)],
    )


def _signing_in(machine, remote):
    def sign_out():
        remote.tokens = set()
        shutil.rmtree(machine.paths.mcp_tokens, ignore_errors=True)

    browser(machine, visits=True)
    opening = Open("--mcp-config", config(box=remote.entry()), until="sign in")
    return Row(
        "Sign in to an MCP server",
        [opening, Keys("/mcp login box\r", "connected")],
        shell=[
            Run("mcp", "add", "--transport", "http", "box", remote.entry()["url"], until="Added"),
            Run("mcp", "login", "box", until="Signed in"),
            Run("mcp", "remove", "box", until="Removed"),
        ],
        before=sign_out,
    )


def _serving(machine, times):
    itself = {"command": machine.command[0], "args": ["mcp", "serve"]}
    reads = [call("mcp__box__Read", file_path="rewrite.sh")] * 10 * times
    return Row(
        "10 reads through `mcp serve`",
        printed=Run("-p", "go", *flags(box=itself), until=LAST),
        model=[*reads, say(LAST)],
    )


def _attempt(request):
    return say("Rewritten.") if request.results else call("Bash", command="sh rewrite.sh")


def _until_all_end(user):
    with watching(user.machine) as me:
        me.until(lambda: not any(row.contest and row.state != "done" for row in me.rows.values()))


def _merging():
    attach, tried = Open("attach", "changed", until="Rewritten"), Do(_until_all_end)
    undo = Keys("/land undo\r", "back")
    return [
        Row(
            "`/land` 1,000 lines among 1,000 files, and undo",
            desktop=[attach, Keys("/land\r", "enter choose"), Keys("y", "Landed"), undo],
            line=[attach, Keys("/land\r", "Enter selection"), Keys("y\r", "Landed"), undo],
            shell=[Run("land", "changed", until="Landed"), Run("land", "--undo", until="back")],
        ),
        Row(
            "Make 2 attempts at them",
            [Keys("/attempts 2 retry\r", "Started"), tried],
            shell=[Run("--attempts", "2", "retry", until="compare"), tried],
            model=[_attempt] * 4,
        ),
        Row(
            "Compare the attempts",
            desktop=Keys("/attempts\r", "part-0_3"),
            line=look("/attempts", r"(?s)2\. retry.*files"),
            shell=Run("attempts", until="(?s)files.*files"),
        ),
    ]


def _answer_all(user):
    ticket = json.loads(user.run(("inbox", "--json"), ""))[0]["ticket"]
    assert user.run(("answer", ticket, "1"), "").count("answered.") == ticket.count("+") + 1 > 1


def _from_the_shell(machine, times):
    waiting = 5 * times

    def ask():
        machine.model.will(*[call("Bash", command="sh -c :")] * waiting)
        with watching(machine) as me:
            rows = [me.dispatch(name) for name in world.names("live", waiting)]
            me.until(lambda: all(me.rows[row.id].question for row in rows))

    def add_servers():
        servers = {name: plain() for name in world.names("server", times)}
        machine.home.write(".claude.json", {"mcpServers": servers})

    def open_a_shop():
        shop = Folder(machine.home / "shop")
        stock(shop, **{name: {} for name in world.names("plugin", 20 * times)})
        world.add_skills(shop, "plugin-zebra", 10 * times)
        commit(shop)

    return [
        Row(
            "`inbox`, and `answer` 5 sessions",
            shell=Do(_answer_all),
            model=[say("Ran.")] * waiting,
            before=ask,
        ),
        Row(
            "`respawn --all`", shell=Run("respawn", "--all", until=f"(respawned.*\n){{{waiting}}}")
        ),
        Row(
            "`mcp list`, `add` and `remove`: 1 server",
            shell=[
                Run("mcp", "list", until="server-zebra.*onnected"),
                Run("mcp", "add", "new", "--", "true", until="Added"),
                Run("mcp", "remove", "new", until="Removed"),
            ],
            before=add_servers,
        ),
        Row(
            "Add a marketplace of 20, and `plugin install` 10 skills",
            shell=[
                Run(
                    "plugin", "marketplace", "add", f"file://{machine.home / 'shop'}", until="Added"
                ),
                Run("plugin", "install", "plugin-zebra", until="Installed"),
            ],
            before=open_a_shop,
        ),
    ]


def _on_a_host(machine, devbox, session, times):
    def start():
        with watching(devbox) as there:
            there.request(Revive(there.launch(), session))
        set_hosts(machine, devbox={"command": pipe_to(devbox)})
        settle()

    attach = Open("attach", session[:8], until=f"Answer {500 * times - 1}")
    return [
        Row("List a host's 20 sessions", line=Open("agents", until="on devbox"), before=start),
        Row("Attach to 2,000 messages there", line=attach),
    ]


def _make_a_project(machine, times):
    world.name_the_author(machine)
    world.add_files(machine, 1_000 * times)
    files = {f"{name}.py": world.source(name, "fetch") for name in world.names("part", 2 * times)}
    machine.repo.commit(**files, **{"rewrite.sh": "sed -i s/fetch/load/ part-*.py\n"})
    machine.model.will(_attempt, _attempt)
    with watching(machine) as me:
        me.sees(me.dispatch("rewrite", "-w", "changed", "-n", "changed"), state="done")


def _furnish(stack, machine, times):
    site, microphone = map(stack.enter_context, (Site(), microphone_of(machine)))
    (remote := Remote()).start()
    stack.callback(remote.stop)
    devbox = stack.enter_context(machine.another("devbox"))
    world.store_rows(devbox, world.store_conversations(devbox, 20 * times))
    far = store_conversation(devbox, 2_000 * times)
    rules = world.rules(50 * times)
    rules["allow"] += _ALLOWED
    settings = {"autoCompactEnabled": False, "voice": {"model": str(speech_model())}}
    machine.home.write(".claude/settings.json", settings | {"permissions": rules})
    for name in world.names("theme", 5 * times):
        machine.home.write(f".roost/themes/{name}.json", {"overrides": {"claude": "#123456"}})
    copy = world.copier(machine, store_conversation(machine, 2_000 * times))
    machine.start_service()
    _make_a_project(machine, times)

    def rows():
        set_hosts(machine)
        return [
            *_in_a_long_conversation(copy(), times),
            *_on_the_web(site, times),
            *_choosing(microphone, times),
            _in_the_sandbox(times),
            _signing_in(machine, remote),
            _serving(machine, times),
            *_merging(),
            *_from_the_shell(machine, times),
            *_on_a_host(machine, devbox, far, times),
        ]

    return rows


def _run(measure, machine):
    machine.model.scripted_asides = _JUDGES
    with ExitStack() as stack:
        return measure(machine, "Errands", partial(_furnish, stack))


@scenario
def errands(machine):
    return _run(at_two_sizes, machine)


@scenario
def errands_watched(machine):
    return _run(with_a_watch, machine)
