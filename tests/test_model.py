import json
import socket
import ssl
import subprocess
import sys
from itertools import pairwise

import pytest
from PIL import Image

from roost.app.model import receive
from roost.app.model.route import route_to
from tests.kit import call, eventually, fail, needs, reply, say, text, thinking, use
from tests.kit.fake_model import FakeModel
from tests.kit.machine import KEY
from tests.kit.strictness import Rejected, check, without_marks

TOUCH = use("Bash", command="echo ran >> count")


def test_the_first_request_is_small_and_offers_every_tool(roost, model):
    roost.perform()
    assert len(model.last.data) < 16_000
    assert model.last.tools[:6] == ["Bash", "Edit", "Glob", "Grep", "Read", "Write"]
    assert "- SendMessage: " in model.last.body["tools"][-1]["description"]
    assert model.last.body["thinking"] == {"type": "adaptive", "display": "summarized"}
    assert (model.last.headers["x-api-key"], model.last.headers["authorization"]) == (
        KEY,
        f"Bearer {KEY}",
    )


def test_each_request_extends_the_last_even_across_a_resume(roost, model, repo):
    unknown = {"type": "from_the_future", "payload": [1, None]}
    hidden = {"type": "redacted_thinking", "data": "xyz"}
    roost.perform(reply(thinking("Hm"), hidden, unknown, use("Glob", pattern="*")))
    repo.write("CLAUDE.md", "Written later")
    model.will(say("OK."))
    assert (
        "--system-prompt is not in effect yet"
        in roost.run("-p", "-c", "more", "--system-prompt", "New").stderr
    )

    bodies = [without_marks(request.body) for request in model.requests]
    for earlier, later in pairwise(bodies):
        assert later | {"messages": later["messages"][: len(earlier["messages"])]} == earlier
    assert bodies[-1]["messages"][1]["content"][1:3] == [hidden, unknown]
    marked = ["cache_control" in message["content"][-1] for message in model.last.body["messages"]]
    assert marked == [False, False, True, False, True]


def test_caching_follows_its_switches(roost, model):
    roost.env["ENABLE_PROMPT_CACHING_1H"] = "1"
    roost.perform(flags=("--system-prompt", "Same\n__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__\nVaries"))
    assert model.last.body["system"] == [
        {"type": "text", "text": "Same", "cache_control": {"type": "ephemeral", "ttl": "1h"}},
        {"type": "text", "text": "Varies"},
    ]
    roost.env["DISABLE_PROMPT_CACHING"] = "1"
    roost.perform()
    assert b"cache_control" not in model.last.data


@pytest.mark.parametrize(
    ("name", "sent", "effort", "thinks"),
    [
        ("opus", "claude-opus-5-6", "xhigh", "adaptive"),
        ("sonnet[1m]", "pinned", None, None),
        ("best", "claude-fable-5-2", "xhigh", "adaptive"),
        ("claude-opus-4-6", "claude-opus-4-6", "high", "adaptive"),
        ("claude-haiku-4-5-20251001", "claude-haiku-4-5-20251001", None, "enabled"),
    ],
)
def test_each_model_is_asked_only_for_what_it_can_do(roost, model, name, sent, effort, thinks):
    roost.env["ANTHROPIC_DEFAULT_SONNET_MODEL"] = "pinned"
    roost.perform(flags=("--model", name, "--effort", "xhigh"))
    body = model.last.body
    assert (
        body["model"],
        body.get("output_config", {}).get("effort"),
        body.get("thinking", {}).get("type"),
    ) == (sent, effort, thinks)


def test_the_apis_own_list_outranks_the_table(roost, model):
    roost.env["CLAUDE_CODE_ENABLE_GATEWAY_MODEL_DISCOVERY"] = "1"
    facts = {"type": "model", "line": "opus", "max_input_tokens": 2_000_000, "max_tokens": 9000}
    model.catalogue = [
        facts | {"id": "claude-opus-7", "lifecycle": "retired"},
        facts | {"id": "claude-opus-6", "lifecycle": "active"},
    ]
    roost.perform()
    eventually(lambda: list(roost.paths.cache.glob("models-*")))
    model.will(say("OK."))
    result = roost.result()
    assert result["modelUsage"]["claude-opus-6"]["contextWindow"] == 2_000_000
    assert model.last.body["max_tokens"] == 9000
    assert result["total_cost_usd"] is None


@pytest.mark.parametrize(
    ("name", "usage", "dollars"),
    [
        ("opus", {"cache_read_input_tokens": 100_000}, 0.02),
        ("opus", {"cache_creation_input_tokens": 100_000}, 0.5),
        (
            "opus",
            {
                "cache_creation_input_tokens": 100_000,
                "cache_creation": {"ephemeral_1h_input_tokens": 100_000},
            },
            0.8,
        ),
        ("opus", {"output_tokens": 10_000, "speed": "fast", "inference_geo": "us"}, 0.44),
        ("haiku", {"input_tokens": 200_000}, 0.1),
        ("priced", {"input_tokens": 100_000}, 0.7),
        ("unheard-of", {"input_tokens": 100}, None),
    ],
)
def test_cost(roost, model, home, name, usage, dollars):
    home.write(
        ".roost/settings.json",
        {"models": {"priced": {"price": {"input": 7, "output": 1, "cacheRead": 1}}}},
    )
    model.will(say("OK.", usage={"input_tokens": 0, "output_tokens": 0} | usage))
    assert roost.result("--model", name)["total_cost_usd"] == pytest.approx(dollars)


@pytest.mark.parametrize("status", [408, 409, 429, 500, 529])
def test_a_passing_failure_is_retried_in_plain_sight(roost, model, status):
    model.will(fail(status), say("OK."))
    done = roost.run("-p", "go")
    assert done.stdout == "OK.\n"
    assert f"API error {status}: Something broke (request req_test)" in done.stderr
    assert "retry 1 of 10" in done.stderr


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (fail(401, "authentication_error", "invalid x-api-key"), "refused ANTHROPIC_API_KEY"),
        (fail(404, "not_found_error", "model: nope"), "the model's name"),
        (fail(429, details={"error_code": "enforced_spend_limit_reached"}), "API error 429"),
        (fail(500, x_should_retry="false"), "API error 500"),
        (fail(307, location="/elsewhere"), "follows no redirects"),
        (fail(200), "not a Messages stream"),
    ],
)
def test_a_lasting_failure_is_named_once_and_the_prompt_is_kept(roost, model, failure, message):
    model.will(failure)
    done = roost.run("-p", "precious words")
    assert (done.returncode, done.stdout, len(model.requests)) == (1, "", 1)
    assert message in done.stderr
    roost.perform(flags=("-c",))
    assert "precious words" in model.last.text


def test_neither_a_request_nor_its_refusal_loads_the_bulk_of_the_sdk(machine, model):
    model.will(fail(400, "invalid_request_error", "Not like that."))
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    machine.command = [sys.executable, "-c", f"{listing}; import roost.app.cli.main as m; m.main()"]
    said = machine.run("-p", "go").stderr
    assert "API error 400: Not like that." in said and "anthropic._base_client" in said
    assert "aiohttp" not in said and said.count(" anthropic.types.") < 100


def test_retries_end_unless_told_to_outwait_a_busy_server(roost, model):
    roost.env["CLAUDE_CODE_MAX_RETRIES"] = "1"
    model.will(fail(529), fail(529))
    assert roost.result()["api_error_status"] == 529
    roost.env["CLAUDE_CODE_RETRY_WATCHDOG"] = "1"
    assert roost.perform(fail(529), fail(429), fail(529)) == []


def test_a_dead_network_is_named(roost):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        server = f"127.0.0.1:{unused.getsockname()[1]}"
        roost.env |= {"ANTHROPIC_BASE_URL": f"http://{server}", "CLAUDE_CODE_MAX_RETRIES": "0"}
        assert roost.run("-p", "go").stderr == f"Cannot reach {server}: connection refused.\n"


def test_a_silent_server_is_reported_and_then_given_up_on(roost, model, monkeypatch):
    monkeypatch.setattr(receive, "_SILENCE_WARNING_SECONDS", 0.1)
    roost.env["CLAUDE_STREAM_IDLE_TIMEOUT_MS"] = "500"
    model.will(say("Never", hold_at="Never"), say("OK."))
    done = roost.run("-p", "go")
    assert done.stdout == "OK.\n"
    assert "The server has sent nothing" in done.stderr and "sent nothing for 0.5 s" in done.stderr


def test_an_unknown_certificate_is_refused_at_once_and_can_be_trusted(roost, tmp_path):
    needs("openssl")
    pem, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-out", pem, "-keyout", key], check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(pem, key)
    with FakeModel(tls) as secure:
        secure.will(say("OK."))
        roost.env["ANTHROPIC_BASE_URL"] = secure.url
        errors = roost.run("-p", "go").stderr
        assert "certificate" in errors and "retry" not in errors
        roost.env["NODE_EXTRA_CA_CERTS"] = str(pem)
        assert roost.run("-p", "go").stdout == "OK.\n"


def test_the_proxy_comes_from_the_sessions_environment():
    env = {"HTTPS_PROXY": "proxy.example:3128", "no_proxy": "a.example .b.example,c.example:8443"}
    proxies = {
        host: route_to(f"https://{host}", None, True, env).proxy
        for host in ("a.example", "x.b.example", "c.example:8443", "localhost", "ba.example")
    }
    assert {host: proxy for host, proxy in proxies.items() if proxy} == {
        "ba.example": "http://proxy.example:3128"
    }


def test_overload_moves_down_the_fallbacks(roost, model):
    roost.perform(fail(529), fail(529), flags=("--fallback-model", "sonnet,haiku"))
    assert [request.body["model"] for request in model.requests] == [
        "claude-opus-5-6",
        "claude-sonnet-5-6",
        "claude-haiku-5-5",
    ]


def test_a_gateway_gets_its_token_headers_and_an_api_version_that_it_knows(roost, model):
    roost.env |= {
        "ANTHROPIC_AUTH_TOKEN": "token",
        "ANTHROPIC_CUSTOM_HEADERS": "X-Team: a: b\nX-Two: 2",
        "ANTHROPIC_BETAS": "one",
    }
    roost.perform(fail(400, message="anthropic-version is not supported"), flags=("--betas", "two"))
    headers = model.last.headers
    assert (headers["authorization"], headers["x-team"], headers["anthropic-beta"]) == (
        "Bearer token",
        "a: b",
        "one,two",
    )
    assert "x-api-key" not in headers
    assert [request.headers["anthropic-version"] for request in model.requests] == [
        "2026-10-21",
        "2023-06-01",
    ]


def test_a_refused_key_makes_the_helper_run_once_more(roost, model, home):
    del roost.env["ANTHROPIC_API_KEY"]
    home.write(
        ".claude/settings.json", {"apiKeyHelper": "echo x >> ~/runs; echo key-$(grep -c x ~/runs)"}
    )
    roost.perform(fail(401), call("Glob", pattern="*"))
    assert [request.headers["x-api-key"] for request in model.requests] == [
        "key-1",
        "key-2",
        "key-2",
    ]


def test_fast_mode_falls_back_to_standard(roost, model):
    roost.perform(
        fail(400, message="speed is not supported"), flags=("--settings", '{"fastMode": true}')
    )
    assert [request.body.get("speed") for request in model.requests] == ["fast", None]


@pytest.mark.parametrize("cut_by", ["reset", "end", "overloaded_error"])
def test_a_half_received_call_never_runs(roost, repo, cut_by):
    assert roost.perform(reply(TOUCH, cut_at='stop", "index": 1', cut_by=cut_by)) == []
    assert not (repo / "count").exists()


def test_a_cut_stream_keeps_its_finished_calls_and_runs_them_once(roost, model, repo):
    model.will(
        reply(TOUCH, use("Bash", command="touch second"), cut_at="second", chunk=100), say("OK.")
    )
    done = roost.run("-p", "go", "--allowedTools", "Bash,Edit")
    assert "The reply is incomplete. The connection" in done.stderr
    assert repo.read("count") == "ran\n" and not (repo / "second").exists()


def test_a_reply_that_runs_out_of_room_is_continued_without_its_last_call(roost, model, repo):
    model.will(reply(text("First half, "), TOUCH, stop="max_tokens"), say("second half."))
    assert roost.result("--allowedTools", "Bash,Edit")["result"] == "First half, second half."
    assert not (repo / "count").exists()


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([say("More", stop="max_tokens")] * 4, "cut off 4 times"),
        (
            [
                reply(
                    text("Sure"),
                    TOUCH,
                    stop="refusal",
                    details={"category": "cyber", "explanation": "No."},
                )
            ],
            "(cyber: No.)",
        ),
        ([reply(TOUCH, stop="schema_enforcement_failed")] * 2, "malformed tool call"),
        ([reply(text("Partly"), TOUCH, stop="server_timeout")], "(server_timeout)"),
    ],
)
def test_a_bad_stop_ends_the_turn_and_leaves_a_history_that_works(
    roost, model, repo, replies, message
):
    model.will(*replies)
    result = roost.result("--allowedTools", "Bash,Edit")
    assert result["is_error"] and message in result["result"]
    roost.perform(flags=("-c",))
    assert not (repo / "count").exists() and b'"Sure"' not in model.last.data


def test_blank_text_is_never_sent_back(roost, model):
    roost.perform(reply(text("   "), use("Glob", pattern="*")))
    assert [b["type"] for b in model.last.body["messages"][1]["content"]] == [
        "thinking",
        "tool_use",
    ]


def test_a_paused_turn_is_sent_back(roost, model):
    model.will(say("Searching. ", stop="pause_turn"), say("Found."))
    assert roost.result()["result"] == "Searching. Found."
    assert model.last.body["messages"][-1]["role"] == "assistant"


def test_an_empty_reply_is_not_stored(roost, model):
    model.will(reply(thinking("Hm"), text("")))
    assert roost.run("-p", "go").returncode == 0
    roost.perform(flags=("-c",))
    assert len(model.last.body["messages"]) == 1


def test_a_stale_signature_drops_the_thinking_for_good(roost, model):
    roost.perform(
        call("Glob", pattern="*"), fail(400, message="Invalid `signature` in `thinking` block")
    )
    roost.perform(flags=("-c",))
    assistant = [m for m in model.last.body["messages"] if m["role"] == "assistant"]
    assert [[block["type"] for block in m["content"]] for m in assistant] == [
        ["tool_use"],
        ["thinking", "text"],
    ]


@pytest.mark.parametrize(
    "overflow",
    [
        fail(400, message="prompt is too long: 1200000 tokens"),
        fail(400, "exceed_context_size_error", "too big"),
        reply(TOUCH, stop="model_context_window_exceeded"),
        reply(use("Glob", pattern="*"), usage={"input_tokens": 990_000}),
    ],
)
def test_a_full_context_is_summarised_and_the_turn_goes_on(roost, model, repo, overflow):
    repo.write("a.txt", "old detail")
    repo.write("CLAUDE.md", "My rule")
    assert roost.perform(call("Read", file_path="a.txt"), overflow, say("THE NOTES")) == []
    assert "old detail" in model.requests[-2].text and model.requests[-2].tools == []
    assert all(part in model.last.text for part in ("My rule", "THE NOTES", "\ngo"))


@pytest.mark.parametrize(
    "refusal",
    [
        fail(400, message="A maximum of 100 PDF pages"),
        fail(500, message="image input is not supported"),
    ],
)
def test_a_refused_attachment_does_not_wedge_the_conversation(roost, repo, refusal):
    Image.new("RGB", (8, 8)).save(repo / "a.png")
    (result,) = roost.perform(call("Read", file_path="a.png"), refusal)
    assert "you cannot see it" in result["content"]


def test_summaries_that_free_nothing_stop_the_turn(roost, model):
    def full():
        return reply(use("Glob", pattern="*"), usage={"input_tokens": 990_000})

    model.will(full(), say("Notes"), full(), say("Notes"), full())
    assert "fills up again" in roost.run("-p", "go").stderr


def test_a_local_server_is_never_sent_more_than_it_can_hold(roost, model, home):
    del roost.env["ANTHROPIC_API_KEY"]
    home.write(
        ".roost/credentials.json",
        {"login": {"url": model.url, "model": "tiny", "contextWindow": 4096}},
    )
    assert "context holds 4,096" in roost.run("-p", stdin="word " * 5000).stderr
    assert not model.requests


def test_the_fake_rejects_what_the_api_would(roost, model):
    roost.perform(call("Glob", pattern="*"))
    mark = {"cache_control": {"type": "ephemeral"}}
    for spoil, complaint in [
        (lambda body: body["messages"][2].update(content=[text("no result")]), "does not match"),
        (lambda body: body["messages"][2]["content"].append(text("")), "non-empty"),
        (lambda body: body["system"][0].update(text="Edited"), "signature"),
        (lambda body: [tool.update(mark) for tool in body["tools"]], "maximum of 4"),
    ]:
        spoil(body := json.loads(model.last.data))
        with pytest.raises(Rejected, match=complaint):
            check(body)
