"""A real model on a real server. It shows that the protocol works, not that the work is good."""

import socket
import subprocess
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.kit import eventually, needs

pytestmark = [pytest.mark.local_model, pytest.mark.timeout(1800)]


@pytest.fixture
def llama_server(pytestconfig, tmp_path):
    needs("llama-server")
    from tests.local_model.weights import prepared_weights

    weights = prepared_weights(pytestconfig.cache.mkdir("local-model"))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    template = Path(__file__).with_name("template.jinja")
    options = f"--host 127.0.0.1 --port {port} --ctx-size 4096 --temp 0 --jinja".split()
    log = tmp_path / "llama-server.log"

    def is_up():
        assert server.poll() is None, log.read_text()
        try:
            return urlopen(f"http://127.0.0.1:{port}/health").status == 200
        except OSError:
            return False

    with log.open("w") as output:
        command = ["llama-server", "--model", weights, "--chat-template-file", template, *options]
        server = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        eventually(is_up, log.read_text, patience=120)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def test_a_local_model_writes_a_file(machine, home, repo, llama_server):
    del machine.env["ANTHROPIC_API_KEY"], machine.env["ANTHROPIC_BASE_URL"]
    home.write(
        ".roost/credentials.json",
        {"login": {"url": llama_server, "model": "smollm2", "contextWindow": 4096}},
    )
    # This model never stops calling tools by itself, hence one turn.
    done = machine.run(
        *("-p", "Write the file hello.txt with the content: Hello from Roost"),
        *("--system-prompt", "You do what the user asks by calling a tool."),
        *("--tools", "Write", "--permission-mode", "acceptEdits", "--max-turns", "1"),
    )
    assert (repo / "hello.txt").exists(), done
    assert repo.read("hello.txt").strip() == "Hello from Roost"
