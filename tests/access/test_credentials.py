"""Each dummy secret holds the word `hush`, which must then be nowhere."""

from contextlib import suppress

import psutil
import pytest

from roost.app.config.credentials import Login, save_login
from roost.app.config.errors import RoostError
from roost.app.config.files import MIB
from roost.app.config.secrets import MASK, Secrets
from roost.app.protocol.topics.fleet import Exec, Respawn
from tests.kit import call, eventually, fail, say
from tests.kit.mcp import config, plain
from tests.kit.service import watching

KEY, SAVED = "sk-ant-hush-in-use", "sk-ant-hush-saved"
SECRETS = {
    "ANTHROPIC_AUTH_TOKEN": KEY,
    "ANTHROPIC_API_KEY": "sk-ant-hush-unused",
    "ANTHROPIC_CUSTOM_HEADERS": "X-Gate: hush0123456789abcdefgh",
    "AWS_SECRET_ACCESS_KEY": "hush/0123456789+abcdefgh",
    "GITHUB_TOKEN": "ghp_hush0123456789abcdefgh",
}


def leaks(machine):
    def holds_one(path):
        try:
            return path.is_file() and b"hush" in path.read_bytes()
        except OSError:
            return False

    files = machine.home.path.rglob("*")
    return [path for path in files if path != machine.paths.credentials and holds_one(path)]


async def test_no_credential_is_stored_exported_or_on_a_command_line(roost, model, repo):
    roost.env |= SECRETS
    save_login(roost.paths, Login(model.url, SAVED))
    command_lines = []

    def look_at_processes(request):
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                command_lines.extend(process.cmdline())
        return fail(400, message=f"{KEY} is no good")

    show = "env; cat ~/.roost/credentials.json"
    model.will(call("Bash", command=show), call("Bash", command=f"{show}; seq 20000"))
    model.will(call("Bash", command="sleep 600", run_in_background=True), look_at_processes)
    async with roost.open("--debug", "--allowedTools", "Bash") as me:
        await me.ready()
        await me.paste(f"A=1\nB=2\nKEY={KEY}\n")
        await me.ask(f"try {KEY}")
        await me.see("is no good")
        assert "hush" not in me.screen
        await me.ask("/export all.txt")
        await me.until((repo / "all.txt").exists)
        await me.ask(f"!echo {SAVED} > key.txt")
        await me.see("Not run")
        assert not (repo / "key.txt").exists()
        await me.press("ctrl+c")

    shown = model.last.results[0]["content"]
    assert f"GITHUB_TOKEN={MASK}" in shown and "ANTHROPIC_API_KEY" not in shown
    assert b"hush" not in model.last.data
    assert command_lines and "hush" not in "".join(command_lines)
    eventually(lambda: not leaks(roost), lambda: str(leaks(roost)))


def test_rows_hold_no_secret_and_one_session_never_gets_anothers(roost, model):
    server = config(box=plain("hush", env={"PASS": "hush"}))
    with watching(roost) as me:
        job = me.request(Exec(me.launch(**SECRETS), f"env; test $ANTHROPIC_AUTH_TOKEN = {KEY}"))
        assert MASK in me.sees(job, state="done").detail
        with pytest.raises(RoostError, match="Not run"):
            me.request(Respawn(job.id, me.launch()))
        model.will(say("First."), call("Bash", command="env"), say("Second."))
        first = me.dispatch(f"try {KEY}", "--mcp-config", server, **SECRETS, OWN="hush")
        me.sees(first, state="done")
        me.sees(me.dispatch("go", "--allowedTools", "Bash"), state="done")
    assert "hush" not in f"{model.last.data}{model.last.headers}{me.history}"
    assert not leaks(roost)


def test_only_what_looks_generated_is_masked(machine):
    ordinary = {
        "POSTGRES_PASSWORD": "postgres",
        "VAULT_TOKEN": "/run/secrets/vault-token-1",
        "CACHE_KEY": "0123456789abcdef0123456789abcdef",
        "ANTHROPIC_API_KEY": "ollama",
        "ANTHROPIC_AUTH_TOKEN": "sk-no-key-required",
        "ANTHROPIC_CUSTOM_HEADERS": "X-Project: checkout-service-v2-2027",
    }
    machine.env |= ordinary
    settings = machine.desktop().preferences.settings
    assert Secrets.of(settings, machine.paths).values == []


def test_a_secret_is_blotted_out_wherever_it_lies_in_a_long_file(tmp_path):
    (path := tmp_path / "output").write_text(f"{'.' * (MIB - 5)}{KEY}.{KEY}")
    Secrets(KEY).blot_out(path)
    assert path.read_text().lstrip(".") == ".".join(["*" * len(KEY)] * 2)
