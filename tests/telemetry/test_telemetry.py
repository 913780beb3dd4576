import json
import socket
from pathlib import Path
from urllib.request import urlopen

import pytest

from roost.app.protocol.requests import Configure
from tests.kit import call, eventually, fail, mcp, say
from tests.kit.collector import attributes, over_grpc, over_http
from tests.kit.extensions import cast, document, hook
from tests.kit.service import watching


@pytest.fixture
def collector():
    with over_http() as collector:
        yield collector


def test_a_run_is_reported_before_it_exits_and_its_content_is_not(roost, model, repo, collector):
    roost.env |= collector.env | {
        "OTEL_EXPORTER_OTLP_HEADERS": "Authorization=Bearer%20team",
        "OTEL_RESOURCE_ATTRIBUTES": "team=platform",
    }
    hooks = {"PreToolUse": [hook("echo walrus >&2; exit 2", "Glob")]}
    repo.write(".claude/skills/walrus/SKILL.md", document("Walrus.", description="Walrus"))
    repo.write("walrus.txt", "walrus")
    cast(
        model,
        [
            fail(529, "overloaded_error", **{"retry-after": "0"}),
            call("Write", file_path="walrus.py", content="walrus\nwalrus\n"),
            call("Bash", command="git add -A && git -c user.name=a -c user.email=a@b commit -m a"),
            call("Glob", pattern="walrus*"),
            call("Skill", skill="walrus"),
            call("Agent", description="walrus", prompt="walrus", run_in_background=False),
            say("The walrus is done."),
        ],
        [call("Read", file_path="no-walrus"), say("No walrus.")],
    )
    flags = mcp.flags("--settings", json.dumps({"hooks": hooks}), walrus=mcp.plain())
    done = roost.run(
        "-p", "add to @walrus.txt", "--output-format", "json", *flags, "--allowedTools", "Bash,Edit"
    )
    result = json.loads(done.stdout)
    assert not result["is_error"], done

    assert b"walrus" not in collector.raw.lower()
    assert {resource["service.name"] for resource in collector.resources} == {"roost"}
    assert {headers["authorization"] for headers in collector.headers} == {"Bearer team"}
    assert collector.total("session.count", team="platform") == 1
    assert collector.total("cost.usage") == pytest.approx(result["total_cost_usd"])
    assert collector.total("token.usage", type="output", query_source="subagent") == 100
    assert collector.total("lines_of_code.count", type="added") == 2
    assert collector.total("commit.count") == 1
    assert collector.total("code_edit_tool.decision", language="Python", source="config") == 1
    assert collector.total("active_time.total") > 0
    assert {metric.sum.aggregation_temporality for metric in collector.metrics} == {1}

    [prompt] = collector.events("user_prompt")
    assert (prompt["prompt"], prompt["prompt_length"]) == ("<REDACTED>", 18)
    assert prompt["session.id"] == result["session_id"] and len(prompt["user.id"]) == 64
    assert {each["prompt.id"] for each in collector.events("api_request")} == {prompt["prompt.id"]}
    expected = {
        "api_error": {"status_code": 529, "attempt": 1},
        "tool_decision": {"tool_name": "Glob", "decision": "reject", "source": "hook"},
        "tool_result": {"tool_name": "Read", "success": False},
        "hook_registered": {"hook_event": "PreToolUse", "hook_type": "command"},
        "hook_execution_complete": {"hook_name": "PreToolUse:Glob", "num_blocking": 1},
        "mcp_server_connection": {"status": "connected", "transport_type": "stdio"},
        "skill_activated": {"skill.name": "custom_skill"},
        "at_mention": {"mention_type": "file", "success": True},
        "subagent_completed": {"agent_type": "general-purpose", "total_tool_uses": 1},
    }
    for name, facts in expected.items():
        events = collector.events(name)
        assert any(event.items() >= facts.items() for event in events), (name, events)
    assert collector.lineages == {
        "interaction",
        "interaction > llm_request",
        "interaction > hook",
        "interaction > tool",
        "interaction > tool > tool.execution",
        "interaction > tool > llm_request",
        "interaction > tool > tool",
        "interaction > tool > tool > tool.execution",
    }


def test_content_is_sent_when_asked_for_but_secrets_never_are(machine, model, repo, home):
    with over_grpc() as collector:
        machine.env |= collector.env | {
            **{
                f"OTEL_LOG_{what}": "1" for what in ("USER_PROMPTS", "TOOL_DETAILS", "TOOL_CONTENT")
            },
            "OTEL_LOG_ASSISTANT_RESPONSES": "0",
            "OTEL_LOG_RAW_API_BODIES": "file:~/bodies",
            "CLAUDE_CODE_OTEL_CONTENT_MAX_LENGTH": "60",
            "DEPLOY_TOKEN": "correct-horse-battery",
            "TRACEPARENT": f"00-{'ab' * 16}-{'cd' * 8}-01",
        }
        model.will(call("Bash", command="echo $DEPLOY_TOKEN"), say("Printed."))
        done = machine.run("-p", "print it " * 20, "--allowedTools", "Bash")
    assert (done.stdout, done.stderr) == ("Printed.\n", "")
    assert collector.events("user_prompt")[0]["prompt"] == ("print it " * 20)[:60] + "… [cut]"
    assert collector.events("assistant_response")[0]["response"] == "<REDACTED>"
    assert "echo $DEPLOY_TOKEN" in collector.events("tool_result")[0]["tool_input"]
    [output] = (event for span in collector.spans for event in span.events)
    assert attributes(output)["output"] and b"correct-horse" not in collector.raw
    assert {span.trace_id.hex() for span in collector.spans} == {"ab" * 16}
    body = Path(collector.events("api_request_body")[-1]["body_ref"]).read_text()
    assert len(json.loads(body)["messages"]) >= 3 and "correct-horse" not in body


def test_refusals_give_ups_plugins_and_summaries_are_events(roost, model, repo, collector):
    roost.env |= collector.env | {
        "CLAUDE_CODE_MAX_RETRIES": "1",
        "OTEL_LOG_RAW_API_BODIES": "1",
        "OTEL_METRICS_INCLUDE_SESSION_ID": "false",
        "OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE": "cumulative",
    }
    repo.write("kit/.claude-plugin/plugin.json", '{"name": "kit"}')
    broken = fail(500, **{"retry-after": "0"})
    model.will(broken, broken, say("No.", stop="refusal"), say("Notes."))
    roost.run("-p", "go", "--plugin-dir", "kit")
    roost.run("-p", "again", "-c")
    roost.run("-p", "/compact", "-c")
    assert collector.events("api_retries_exhausted")[0]["total_attempts"] == 2
    assert collector.events("plugin_loaded")[0]["plugin.name"] == "third-party"
    assert len(collector.events("api_refusal")) == 1
    assert collector.events("compaction")[0]["trigger"] == "manual"
    assert "Notes." in collector.events("api_response_body")[-1]["body"]
    assert collector.total("session.count", start_type="resume") == 2
    points = [point for metric in collector.metrics for point in metric.sum.data_points]
    assert not any("session.id" in attributes(point) for point in points)
    assert {metric.sum.aggregation_temporality for metric in collector.metrics} == {2}


def test_neither_an_exporter_alone_nor_an_untrusted_folder_turns_it_on(
    machine, model, repo, collector
):
    machine.env |= collector.env | {"PYTHONPROFILEIMPORTTIME": "1"}
    del machine.env["CLAUDE_CODE_ENABLE_TELEMETRY"]
    repo.write(".claude/settings.json", json.dumps({"env": collector.env}))
    machine.distrust()
    model.will(say("Hello."))
    done = machine.run("-p", "hello")
    assert done.stdout == "Hello.\n" and not collector.raw
    assert "monitoring.feature" in done.stderr and "opentelemetry.sdk" not in done.stderr


def test_a_collector_that_never_answers_does_not_hold_the_run(machine, model, collector):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        machine.env |= collector.env | {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}",
            "OTEL_EXPORTER_OTLP_TIMEOUT": "3600000",
            "CLAUDE_CODE_OTEL_SHUTDOWN_TIMEOUT_MS": "100",
        }
        model.will(say("Hello."))
        done = machine.run("-p", "hello")
    assert (done.returncode, done.stdout) == (0, "Hello.\n")


def test_a_bad_setting_is_named_and_the_work_goes_on(roost, model, collector):
    roost.env |= collector.env | {"OTEL_LOGS_EXPORTER": "oltp"}
    model.will(say("Hello."))
    done = roost.run("-p", "hello")
    assert done.stdout == "Hello.\n" and not collector.raw
    assert "Telemetry is off. OTEL_LOGS_EXPORTER takes otlp, console or none" in done.stderr


def test_without_the_extra_i_am_told_how_to_install_it(machine, model, home, collector):
    home.write("site/sitecustomize.py", "import sys; sys.modules['opentelemetry.sdk'] = None")
    machine.env |= collector.env | {"PYTHONPATH": str(home / "site")}
    model.will(say("Hello."))
    done = machine.run("-p", "hello")
    assert done.stdout == "Hello.\n"
    assert "needs the otel extra" in done.stderr and "opentelemetry-sdk" in done.stderr


def test_sessions_in_one_worker_report_each_to_its_own_place(machine, model, collector):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    scraped = {
        "CLAUDE_CODE_ENABLE_TELEMETRY": "1",
        "OTEL_METRICS_EXPORTER": "prometheus",
        "OTEL_EXPORTER_PROMETHEUS_PORT": str(port),
    }
    # The worker is started from a shell with a header that no session below has.
    machine.env["OTEL_EXPORTER_OTLP_HEADERS"] = "stray=1"
    assert machine.run("--bg", "--exec", "true").returncode == 0
    del machine.env["OTEL_EXPORTER_OTLP_HEADERS"]
    with watching(machine) as me:
        model.will(say("One."), say("Two."), call("Bash", command="touch x"), say("Three."))
        rows = [me.sees(me.dispatch("go", **env), state="done") for env in ({}, scraped)]
        env = collector.env | {"OTEL_LOGS_EXPORT_INTERVAL": "20"}
        asking = me.dispatch("go", "--permission-mode", "default", **env)
        me.answer(asking, "yes")
        me.sees(asking, state="done")
        me.request(Configure(asking.session, mode="plan"))
        eventually(lambda: collector.events("permission_mode_changed"))
    assert collector.events("tool_decision")[0]["source"] == "user_temporary"
    assert {attributes(log)["session.id"] for log in collector.logs} == {asking.session}
    assert not any("stray" in headers for headers in collector.headers)
    with urlopen(f"http://127.0.0.1:{port}/metrics") as response:
        page = response.read().decode()
    assert "claude_code_token_usage_total{" in page
    assert [row.session in page for row in (*rows, asking)] == [False, True, False]
    machine.run("daemon", "stop")
    assert "interaction > tool > tool.blocked_on_user" in collector.lineages
