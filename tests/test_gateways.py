"""What stands between Roost and a model: gateways, proxies, and each cloud's names."""

import json
import socketserver
import threading

import pytest

from roost.app.config.clouds import cloud_of
from roost.app.model.catalogue import Catalogue
from roost.app.model.failures import Kind, api_failure
from tests.kit import call, say
from tests.kit.clouds import FakeCloud

ARN = "arn:aws:bedrock:us-east-2:123456789012:application-inference-profile/team"
PLACES = {
    "AWS_REGION": "us-east-1",
    "CLOUD_ML_REGION": "global",
    "ANTHROPIC_VERTEX_PROJECT_ID": "shop",
    "VERTEX_REGION_CLAUDE_HAIKU_4_5": "us-east5",
    "VERTEX_REGION_CLAUDE_5_OPUS": "eu",
}


@pytest.mark.parametrize(
    ("providers", "model_id", "host", "sent"),
    [
        ("BEDROCK", "claude-haiku-4-5", "bedrock-r", "us.anthropic.claude-haiku-4-5-20251001-v1:0"),
        ("BEDROCK MANTLE", "claude-opus-5", "bedrock-r", "us.anthropic.claude-opus-5"),
        ("BEDROCK MANTLE", "anthropic.claude-opus-5", "bedrock-m", "anthropic.claude-opus-5"),
        ("VERTEX", "claude-haiku-4-5", "us-east5-aiplatform", "claude-haiku-4-5@20251001"),
        ("VERTEX", "claude-opus-5", "aiplatform.eu", "claude-opus-5"),
        ("VERTEX", "claude-opus-5-6", "aiplatform.googleapis", "claude-opus-5-6"),
    ],
)
def test_each_model_has_its_name_and_place_in_a_cloud(providers, model_id, host, sent):
    env = PLACES | {f"CLAUDE_CODE_USE_{name}": "1" for name in providers.split()}
    cloud = cloud_of(env, model_id)
    assert cloud.url.startswith(f"https://{host}") and cloud.model_id(model_id) == sent


def test_bedrocks_own_words_lead_to_compaction_and_to_the_fallback_model():
    too_long = api_failure({"message": "Input is too long for requested model."}, 400, {})
    busy = api_failure({"message": "…"}, 503, {"x-amzn-errortype": "ServiceUnavailableException"})
    assert (too_long.kind, busy.kind) == (Kind.TOO_LONG, Kind.OVERLOADED)


def test_my_settings_outrank_my_shell_in_a_run_without_a_worker(machine, home):
    with FakeCloud() as cloud:
        machine.env |= {
            "CLAUDE_CODE_USE_BEDROCK": "1",
            "ANTHROPIC_BEDROCK_BASE_URL": cloud.url,
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "KEY",
            "AWS_SECRET_ACCESS_KEY": "the-secret",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_BEARER_TOKEN_BEDROCK": "",
            "ANTHROPIC_CUSTOM_HEADERS": "X-Other-Gateway: its-secret",
        }
        settings = {
            "env": {"ANTHROPIC_CUSTOM_HEADERS": ""},
            "modelOverrides": {"claude-opus-5": ARN},
        }
        home.write(".roost/settings.json", json.dumps(settings))
        cloud.will(say("OK."))
        assert machine.result("--model", "claude-opus-5")["total_cost_usd"] > 0
    assert cloud.last.body["model"] == ARN and "its-secret" not in str(cloud.received)


def test_a_gateway_that_signs_gets_my_own_authorization_or_none(roost):
    with FakeCloud() as cloud:
        roost.env |= {
            "CLAUDE_CODE_USE_BEDROCK": "1",
            "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1",
            "ANTHROPIC_BEDROCK_BASE_URL": cloud.url,
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        cloud.will(say("OK."), say("OK."))
        roost.result()
        roost.env["ANTHROPIC_CUSTOM_HEADERS"] = "Authorization: Basic bWluZQ=="
        roost.result()
    assert [r.headers.get("authorization") for r in cloud.requests] == [None, "Basic bWluZQ=="]


def test_a_helpers_key_is_renewed_when_its_time_is_up(roost, home, model):
    helper = "echo >> ~/runs; echo key-$(wc -l < ~/runs | tr -d ' ')"
    home.write(".roost/settings.json", json.dumps({"apiKeyHelper": helper}))
    del roost.env["ANTHROPIC_API_KEY"]
    roost.env["CLAUDE_CODE_API_KEY_HELPER_TTL_MS"] = "0"
    model.will(call("Glob", pattern="*"), say("OK."))
    roost.result()
    assert len({request.headers["x-api-key"] for request in model.requests}) == 2


def test_a_proxy_that_refuses_me_is_named_at_once_and_without_its_password(roost):
    asked = []

    class Refuses(socketserver.StreamRequestHandler):
        def handle(self):
            asked.append(self.request.recv(4096))
            self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Refuses) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        address = "{}:{}".format(*proxy.server_address)
        roost.env |= {
            "ANTHROPIC_BASE_URL": "https://127.0.0.2:1",
            "HTTPS_PROXY": f"http://me:hunter2@{address}",
        }
        said = roost.run("-p", "go").stderr
    assert f"through {address}: 407" in said and "hunter2" not in said
    assert asked[0].startswith(b"CONNECT 127.0.0.2:1 ")


def test_a_gateway_may_list_capabilities_in_a_shape_of_its_own(machine):
    yes = {"supported": True}
    usual = {"effort": {"low": yes}, "thinking": {"types": {"enabled": yes}}}
    shapes = (["completion"], {"vision": True}, {"thinking": None, "effort": None}, usual)
    catalogue = Catalogue(machine.paths, "http://127.0.0.1:1")
    catalogue.store([{"id": f"own-{n}", "capabilities": each} for n, each in enumerate(shapes)])
    found = [(model.efforts, model.thinking) for model in catalogue.models()]
    assert found == [((), "none")] * 3 + [(("low",), "budget")]
