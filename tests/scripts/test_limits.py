"""What a script can insist on: a schema, a budget, and who approves."""

import json
import sys

import pytest

from tests.kit import call, say

SCHEMA = json.dumps(
    {
        "type": "object",
        "properties": {"count": {"$ref": "#/$defs/count"}, "mail": {"format": "email"}},
        "required": ["count"],
        "$defs": {"count": {"type": "integer"}},
    }
)
APPROVER = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    given = message.get("params", {})
    verdict = "allow" if "yes" in json.dumps(given.get("arguments", {}).get("input")) else "deny"
    result = {
        "initialize": {
            "protocolVersion": given.get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "desk", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "approve", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": json.dumps({"behavior": verdict})}]},
    }.get(message["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
"""


def test_the_answer_is_corrected_until_it_fits_the_schema(roost, model):
    model.will(say('{"count": "three"}'), say('Here:\n```json\n{"count": 3, "mail": "x"}\n```'))
    result = roost.result("--json-schema", SCHEMA, "--tools", "")
    assert result["structured_output"] == {"count": 3, "mail": "x"}
    assert SCHEMA in model.last.text and "'three' is not of type 'integer'" in model.last.text

    roost.env["MAX_STRUCTURED_OUTPUT_RETRIES"] = "2"
    model.will(say("Three."), say("{}"))
    result = roost.result("-c", "--json-schema", SCHEMA)
    assert result["subtype"] == "error_max_structured_output_retries"
    assert "structured_output" not in result and "'count' is a required" in result["errors"][0]


def test_the_budget_counts_subagents_but_not_earlier_runs(roost, model):
    costly = {"output_tokens": 100_000}
    task = {"description": "Look", "prompt": "look", "run_in_background": False}
    look = call("Glob", pattern="*")
    look.usage = costly
    model.will(call("Agent", **task), look)
    result = roost.result("--max-budget-usd", "1")
    assert (result["subtype"], len(model.requests)) == ("error_max_budget_usd", 2)
    assert result["total_cost_usd"] > 1

    model.will(say("Cheap."))
    assert roost.result("-c", "--max-budget-usd", "1")["result"] == "Cheap."

    spawn = call("Agent", **task)
    spawn.usage = costly
    model.will(spawn, say("Dear, but paid for.", usage=costly))
    roost.result("--max-budget-usd", "1")
    done = roost.run("-p", "more", "-c", "--max-budget-usd", "1")
    assert "Budget limit reached" in model.last.results[0]["content"]
    assert (done.returncode, done.stdout) == (1, "Dear, but paid for.\n")
    assert (
        "price of mine is unknown" in roost.result("--max-budget-usd=1", "--model=mine")["result"]
    )


def test_an_mcp_tool_approves_calls(roost, model, repo):
    servers = {"mcpServers": {"desk": {"command": sys.executable, "args": ["-c", APPROVER]}}}
    flags = ("--mcp-config", json.dumps(servers), "--permission-prompt-tool", "mcp__desk__approve")
    roost.perform(call("Bash", command="touch yes"), call("Bash", command="touch no"), flags=flags)
    assert (repo / "yes").exists() and not (repo / "no").exists()
    assert "mcp__desk__approve" not in model.last.data.decode()

    nobody = (*flags, "--permission-prompts", "none")
    assert roost.perform(call("Bash", command="touch yes2"), flags=nobody)[0]["is_error"]
    assert (
        "no MCP tool mcp__desk__oops" in roost.run("-p", "x", *flags[:3], "mcp__desk__oops").stderr
    )


def test_thinking_flags_reach_the_request(roost, model):
    roost.perform(flags=("--thinking=adaptive", "--thinking-display=omitted"))
    assert model.last.body["thinking"] == {"type": "adaptive", "display": "omitted"}
    old = "--model=claude-haiku-4-5"
    roost.perform(flags=(old, "--max-thinking-tokens=2000"))
    assert model.last.body["thinking"] == {"type": "enabled", "budget_tokens": 2000}
    roost.perform(flags=(old, "--thinking=disabled"))
    assert model.last.body.get("thinking", {"type": "disabled"}) == {"type": "disabled"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--json-schema", '{"type": "nope"}'], "not a valid JSON Schema: $.type"),
        (["--json-schema", '{"items": {"$ref": "#/gone"}}'], "/gone leads nowhere"),
        (["--json-schema", "{oops"], "--json-schema"),
        (["--max-budget-usd", "nan"], "above 0"),
        (["--input-format", "stream-json"], "needs --output-format stream-json"),
        (["--permission-prompt-tool", "stdio"], "needs --input-format stream-json"),
        (["--session-mirror"], "not supported"),
    ],
)
def test_flags_that_cannot_work_are_refused(roost, flags, message):
    done = roost.run("-p", "go", *flags)
    assert (done.returncode, done.stdout, roost.logs) == (1, "", [])
    assert message in done.stderr
