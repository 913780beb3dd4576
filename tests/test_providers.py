import hashlib
import hmac
import json
import re
import ssl
import subprocess
from functools import reduce
from urllib.parse import quote

import pytest

from tests.kit import call, fail, needs, say
from tests.kit.clouds import FakeCloud
from tests.kit.fake_model import FakeModel


@pytest.fixture
def cloud():
    with FakeCloud() as cloud:
        yield cloud
    assert cloud.rejections == []


def is_signed_with(secret, path, headers, data):
    headers = {name.lower(): value for name, value in headers.items()}
    scope, names, signature = re.fullmatch(
        r"(?:\S+) Credential=\w+/(\S+), SignedHeaders=(\S+), Signature=(\w+)",
        headers["authorization"],
    ).groups()
    signed = "".join(f"{name}:{headers[name]}\n" for name in names.split(";"))
    request = "\n".join(["POST", quote(path), "", signed, names, hashlib.sha256(data).hexdigest()])
    digest = hashlib.sha256(request.encode()).hexdigest()
    parts = [*scope.split("/"), f"AWS4-HMAC-SHA256\n{headers['x-amz-date']}\n{scope}\n{digest}"]
    key = f"AWS4{secret}".encode()
    expected = reduce(lambda key, part: hmac.digest(key, part.encode(), "sha256"), parts, key)
    return signature == expected.hex()


def test_two_aws_profiles_and_a_plain_key_share_a_worker_and_never_mix(machine, cloud, home, model):
    """In a real worker, which imports the SDK piecemeal."""
    model.will(say("Plain."))
    machine.run("--bg", "start the worker")
    profile = "[{0}]\naws_access_key_id = KEY{0}\naws_secret_access_key = secret-of-{0}\n"
    home.write(".aws/credentials", profile.format("a") + profile.format("b"))
    plain = machine.env | {"AWS_REGION": "eu-west-1", "AWS_EC2_METADATA_DISABLED": "true"}
    plain |= dict.fromkeys(
        ("ANTHROPIC_BEDROCK_BASE_URL", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL"), cloud.url
    )
    cloud.will(call("Glob", pattern="*"), say("Bedrock."), say("Mantle."))
    machine.env = plain | {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_PROFILE": "a"}
    machine.env["ANTHROPIC_BEDROCK_SERVICE_TIER"] = "flex"
    result = machine.result("--model", "claude-opus-5", "--betas", "some-beta")
    assert (result["result"], result["total_cost_usd"] > 0) == ("Bedrock.", True)
    machine.env = plain | {"CLAUDE_CODE_USE_MANTLE": "1", "AWS_PROFILE": "b"}
    assert machine.result("--model", "claude-opus-5")["result"] == "Mantle."
    machine.env["AWS_PROFILE"] = "missing"
    assert "(missing) could not be found" in machine.run("-p", "go").stderr

    bedrock, _, mantle = cloud.received
    assert bedrock[0] == "/model/eu.anthropic.claude-opus-5/invoke-with-response-stream"
    assert json.loads(bedrock[2])["anthropic_beta"] == ["some-beta"]
    assert cloud.requests[0].headers["x-amzn-bedrock-service-tier"] == "flex"
    assert (mantle[0], cloud.last.body["model"]) == ("/v1/messages", "anthropic.claude-opus-5")
    assert is_signed_with("secret-of-a", *bedrock) and is_signed_with("secret-of-b", *mantle)
    assert plain["ANTHROPIC_API_KEY"] not in str(cloud.received)
    assert "AWS4" not in str(model.last.headers)


@pytest.mark.parametrize("provider", ["BEDROCK", "MANTLE"])
def test_a_long_prompt_reaches_a_cloud_whole_and_signed(roost, cloud, provider):
    roost.env |= {
        f"CLAUDE_CODE_USE_{provider}": "1",
        "ANTHROPIC_BEDROCK_BASE_URL": cloud.url,
        "ANTHROPIC_BEDROCK_MANTLE_BASE_URL": cloud.url,
        "AWS_REGION": "eu-west-1",
        "AWS_ACCESS_KEY_ID": "KEY",
        "AWS_SECRET_ACCESS_KEY": "secret-of-the-test",
    }
    prompt = " ".join(f'{{"é":{number}}},"messages":[' for number in range(20_000))
    cloud.will(say("Read."))
    assert roost.run("-p", "--model", "claude-opus-5", stdin=prompt).stdout == "Read.\n"
    assert cloud.last.body["messages"][-1]["content"][-1]["text"] == prompt
    assert is_signed_with("secret-of-the-test", *cloud.received[-1])


def test_vertex_signs_in_again_when_its_token_is_refused(roost, cloud, home):
    needs("openssl")
    key = subprocess.run(["openssl", "genrsa", "2048"], capture_output=True, text=True).stdout
    account = {"type": "service_account", "client_email": "test@example.com", "private_key": key}
    home.write("account.json", json.dumps(account | {"token_uri": f"{cloud.url}/token"}))
    roost.env |= {
        "CLAUDE_CODE_USE_VERTEX": "1",
        "CLOUD_ML_REGION": "us-east5",
        "ANTHROPIC_VERTEX_PROJECT_ID": "shop",
        "ANTHROPIC_VERTEX_BASE_URL": f"{cloud.url}/v1",
        "GOOGLE_APPLICATION_CREDENTIALS": str(home / "account.json"),
        # Anything else that Google's library might look up stays on this machine.
        "HTTPS_PROXY": cloud.url,
    }
    cloud.will(fail(401), say("Vertex."))
    assert roost.result("--model", "claude-opus-5")["result"] == "Vertex."
    models = "/v1/projects/shop/locations/us-east5/publishers/anthropic/models"
    assert cloud.last.path == f"{models}/claude-opus-5:streamRawPredict"
    tokens = [request.headers["authorization"] for request in cloud.requests]
    assert tokens == ["Bearer token-1", "Bearer token-2"]


@pytest.mark.parametrize(
    ("provider", "variable", "header"),
    [
        ("FOUNDRY", "ANTHROPIC_FOUNDRY_API_KEY", ("api-key", "the-secret")),
        ("FOUNDRY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN", ("authorization", "Bearer the-secret")),
        ("BEDROCK", "AWS_BEARER_TOKEN_BEDROCK", ("authorization", "Bearer the-secret")),
    ],
)
def test_a_key_goes_to_its_provider_and_not_to_commands(roost, cloud, provider, variable, header):
    roost.env |= {f"CLAUDE_CODE_USE_{provider}": "1", f"ANTHROPIC_{provider}_BASE_URL": cloud.url}
    assert " needs " in roost.run("-p", "go").stderr
    roost.env |= {variable: "the-secret", "AWS_REGION": "us-east-1"}
    cloud.will(call("Bash", command="env"), say("Done."))
    assert roost.result("--model", "my-deployment", "--allowedTools", "Bash")["result"] == "Done."
    assert header in cloud.last.headers.items()
    assert cloud.last.body["model"] == "my-deployment"
    assert variable not in cloud.last.results[0]["content"]
    assert ("WebSearch" in cloud.last.tools) == (provider != "BEDROCK")


def test_a_server_that_wants_a_client_certificate_gets_mine(roost, tmp_path):
    needs("openssl")
    pem, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey rsa:2048 -passout pass:open-sesame -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-out", pem, "-keyout", key], check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=pem)
    tls.load_cert_chain(pem, key, "open-sesame")
    tls.verify_mode = ssl.CERT_REQUIRED
    with FakeModel(tls) as secure:
        secure.will(say("OK."))
        roost.env |= {"ANTHROPIC_BASE_URL": secure.url, "NODE_EXTRA_CA_CERTS": str(pem)}
        roost.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
        assert roost.run("-p", "go").returncode == 1
        roost.env |= {"CLAUDE_CODE_CLIENT_CERT": str(pem), "CLAUDE_CODE_CLIENT_KEY": str(key)}
        assert "Cannot load the client certificate" in roost.run("-p", "go").stderr
        roost.env["CLAUDE_CODE_CLIENT_KEY_PASSPHRASE"] = "open-sesame"
        assert roost.run("-p", "go").stdout == "OK.\n"
