import json
import re
import signal
import sys
from pathlib import Path

from roost.app.config.secrets import MASK
from tests.kit import call, eventually, is_alive, say
from tests.kit.extensions import cast, document, is_subagents
from tests.kit.mcp import config, connected, flags, plain, text_of


def test_the_model_uses_a_server_whose_processes_end_with_the_session(roost, model, repo):
    roost.env["COLOUR"] = "teal"
    entry = plain(env={"SHADE": "${COLOUR}-${TONE:-dark}"})
    masked, *results = roost.perform(
        call("mcp__box__echo", text=f"KEY={MASK}"),
        call("mcp__box__variable", name="SHADE"),
        call("mcp__box__variable", name="ANTHROPIC_API_KEY"),
        call("mcp__box__roots"),
        call("mcp__box__misshapen"),
        call("ReadMcpResourceTool", server="box", uri="note://plan"),
        call("mcp__box__echo"),
        call("mcp__box__sign"),
        call("mcp__box__nothing"),
        call("mcp__box__picture"),
        call("mcp__box__spawn"),
        flags=flags(box=entry),
    )
    assert "stands for a real key" in text_of(masked)
    *simple, wrong, signed, unknown, picture, pids = map(text_of, results)
    assert simple == ["teal-dark", "unset", repo.path.as_uri(), "still works", "Ship on Friday."]
    assert "missing 1 required positional argument" in wrong
    assert "needs an answer from you" in signed
    assert unknown == "There is no tool mcp__box__nothing."
    assert picture.count("saved as") == 2
    assert [block["type"] for block in results[-2]["content"]] == ["text", "image"]
    assert not any(is_alive(int(pid)) for pid in pids.split())
    assert "mcp__box__echo" in model.last.tools
    assert "mcp__box__misshapen" not in model.last.tools
    assert "Be brief.&lt;/system-reminder>" in model.last.text


def test_deferred_tools_are_named_then_found_and_called(roost, model):
    roost.env["ENABLE_TOOL_SEARCH"] = "true"
    found, echoed, _, _ = roost.perform(
        call("UseTool", name="ToolSearch", input={"query": "say it back"}),
        call("UseTool", name="mcp__box__echo", input={"text": "hi"}),
        call("mcp__box__grow"),
        call("mcp__box__sprout"),
        flags=flags("--tools", "", box=plain(), eager=plain(alwaysLoad=True)),
    )
    first = model.requests[0]
    assert "mcp__box__echo, " in first.text and "Say it back" not in first.text
    assert "mcp__eager__echo" in first.tools and "mcp__box__echo" not in first.tools
    assert json.loads(text_of(found).splitlines()[0])["description"] == "Say it back."
    assert text_of(echoed) == "hi"
    assert text_of(model.last.results[-1]) == "green"
    assert model.last.tools == first.tools


def test_a_long_result_goes_to_a_file_that_the_model_can_read(roost, model):
    def read_it(request):
        path = re.search(r"characters are in (\S+)\. ", text_of(request.results[0]))[1]
        assert Path(path).stat().st_size == 199_999
        return call("Read", file_path=path, offset=40_000, limit=1)

    cut, read = roost.perform(
        call("mcp__box__echo", text="word\n", times=40_000), read_it, flags=flags()
    )
    assert len(text_of(cut)) < 3_000
    assert text_of(read) == "40000\tword"


def test_servers_that_die_flood_or_hang_cost_only_themselves(roost, model):
    servers = {
        "box": plain(),
        "dying": plain(),
        "endless": plain(),
        "chatty": plain(timeout=500),
        "missing": {"command": "no-such-program"},
        "typeless": {"url": "http://127.0.0.1:1/mcp"},
    }
    model.will(
        call("mcp__dying__die"),
        call("mcp__dying__echo", text="again"),
        call("mcp__endless__flood", text="x"),
        call("mcp__chatty__flood", text='{"jsonrpc":"2.0","method":"notifications/x"}\n'),
        call("mcp__box__echo", text="fine"),
        say("Done."),
    )
    rules = ",".join(f"mcp__{name}" for name in servers)
    done = roost.run("-p", "go", *flags("--allowedTools", rules, **servers))
    died, again, endless, chatty, fine = map(text_of, model.last.results)
    assert "exit code 3" in died and "out of cheese" in died
    assert "dying is not connected" in again
    assert "over 16 MiB" in endless
    assert "did not finish in 0.5 s" in chatty
    assert (fine, done.stdout) == ("fine", "Done.\n")
    assert "Cannot run no-such-program: No such file" in done.stderr
    assert 'skipped the MCP server typeless. It has a "url" but no "type"' in done.stderr


async def test_a_slow_server_delays_no_prompt_and_joins_when_it_can(roost, model, repo):
    def let_it_start(request):
        repo.write("go", "")
        return call("UseTool", name="WaitForMcpServers", input={})

    model.will(let_it_start, call("mcp__box__echo", text="late"), say("Finished."))
    async with roost.open("--mcp-config", config(box=plain("after", "go"))) as me:
        await me.ask("hello")
        await me.answer("Use echo of the MCP server box?", "y")
        await me.see("Finished.")
    assert "box is still connecting" in model.requests[0].text
    assert "Tools: mcp__box__echo" in model.requests[1].text
    assert text_of(model.last.results[1]) == "late"


async def test_a_long_call_is_interrupted_or_moves_to_the_background(roost, model, repo):
    model.will(*[call("mcp__box__wait", until="go")] * 2, say("Waiting."), say("It came."))
    async with roost.open(*flags()) as me:
        await me.ask("wait")
        await me.until((repo / "waiting").exists)
        await me.press("escape")
        await me.see("interrupted")
        await me.ask("again")
        await me.until(lambda: me.app.session.status.can_background)
        await me.press("ctrl+b")
        await me.see("Waiting.")
        repo.write("go", "")
        await me.see("It came.")
    assert "the wait is over" in model.last.text


async def test_i_use_a_prompt_and_a_resource(roost, model):
    model.will(say("Greeted."), say("Read it."))
    async with roost.open(*flags()) as me:
        await connected(me)
        await me.type("/mcp__b")
        await me.see("/mcp__box__greet <who> [how]")
        await me.press("tab", "enter")
        await me.see("The prompt greet needs who")
        await me.type(' "Ada L" very warmly\n')
        await me.see("Greeted.")
        await me.type("summarise @box:pl")
        await me.see("The plan")
        await me.press("tab")
        await me.type("and @box:note://lost.\n")
        await me.see("Read it.", "not attached")
    assert 'Please greet: {"who": "Ada L", "how": "very warmly"}' in model.last.text
    assert "The user attached box:note://plan:\nShip on Friday." in model.last.text


def test_a_hook_calls_a_server(roost, repo):
    verdict = '{"decision": "block", "reason": "Not ${tool_input.command}"}'
    handler = {"type": "mcp_tool", "server": "box", "tool": "echo", "input": {"text": verdict}}
    repo.write(".claude/settings.json", {"hooks": {"PreToolUse": [{"hooks": [handler]}]}})
    (result,) = roost.perform(call("Bash", command="ls"), flags=flags())
    assert "Not ls" in text_of(result)


def test_an_agent_has_its_own_server_for_as_long_as_it_runs(roost, model, repo):
    fields = {"name": "digger", "description": "Digs", "tools": "mcp__own, mcp__box__echo"}
    repo.write(".claude/agents/digger.md", document("Dig", mcpServers=[{"own": plain()}], **fields))
    start = call(
        "Agent", description="dig", prompt="Dig", subagent_type="digger", run_in_background=False
    )

    def pids():
        return text_of([r for r in model.requests if is_subagents(r)][-1].results[0]).split()

    def conclude(request):
        return say(f"Alive: {sum(map(is_alive, pids()))}")

    steps = [call("mcp__own__spawn"), call("mcp__box__echo", text="shared"), say("Dug.")]
    cast(model, [start, conclude], steps)
    done = roost.run("-p", "go", *flags("--allowedTools", "mcp__own"))
    assert (done.stdout, len(pids())) == ("Alive: 0\n", 3)
    assert text_of(model.requests[-2].results[1]) == "shared"
    assert not any(name.startswith("mcp__own") for name in model.last.tools)


def test_a_crash_leaves_no_server_behind(machine, model, repo):
    model.will(call("mcp__box__spawn"), call("mcp__box__wait", until="never"))
    with machine.start("-p", "go", *flags()) as process:
        eventually((repo / "waiting").exists)
        process.send_signal(signal.SIGKILL)
    server, child, daemon = text_of(model.last.results[0]).split()
    eventually(lambda: not (is_alive(server) or is_alive(child)))
    model.will(say("Back."))
    with machine.shared_engine():
        assert machine.run("-p", "go on", "--continue", *flags()).stdout == "Back.\n"
    assert not is_alive(daemon)


def test_the_sdk_is_not_imported_without_a_server(machine, model):
    machine.command = [sys.executable, "-X", "importtime", *machine.command]
    model.will(say("OK."))
    imported = re.findall(r"\| +([\w.]+)$", machine.run("-p", "go").stderr, re.MULTILINE)
    assert "roost.app.engine.features.mcp.servers" in imported
    assert not {"mcp", "mcp_types"} & set(imported)
    assert not {"aiohttp", "anthropic.types.beta"} & set(imported)
    assert "MCP" not in model.last.data.decode()


def test_roost_serves_its_own_tools_under_its_rules(roost, repo):
    repo.write(".claude/settings.json", {"permissions": {"deny": ["Bash(rm *)"]}})
    repo.write("a.txt", "old\n")
    entry = {"command": roost.command[0], "args": ["mcp", "serve"]}
    read, _, shown, denied, unknown = roost.perform(
        call("mcp__box__Read", file_path="a.txt"),
        call("mcp__box__Edit", file_path="a.txt", old_string="old", new_string="new"),
        call("mcp__box__Bash", command="cat a.txt"),
        call("mcp__box__Bash", command="rm a.txt"),
        call("mcp__box__Agent"),
        flags=flags(box=entry),
    )
    assert (text_of(read), text_of(shown), repo.read("a.txt")) == ("1\told", "new", "new\n")
    assert denied["is_error"] and "Bash(rm *)" in text_of(denied)
    assert unknown["is_error"]


def test_a_server_that_never_answers_is_given_up_on(roost, model):
    roost.env["MCP_TIMEOUT"] = "200"
    done = roost.run("-p", "/mcp", *flags(box=plain("after", "never")))
    assert "box: failed. It gave no answer in 0.2 s (MCP_TIMEOUT)." in done.stdout + done.stderr
    assert (done.returncode, model.requests) == (0, [])
