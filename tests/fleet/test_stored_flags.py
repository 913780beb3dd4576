import json

import msgspec
import pytest

from roost.app.config.launch import Flags
from roost.app.fleet.stored_flags import for_disk
from roost.app.protocol.topics.fleet import Reply
from tests.kit import call, say
from tests.kit.extensions import hook
from tests.kit.mcp import config, flags, plain, text_of
from tests.kit.service import watching


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "db", "env": {"PASS": "hush"}},
        {"command": "db", "env": {"PASS": "${PASS:-hush}"}},
        {"command": "db", "args": ["--api-key", "hush"]},
        {"command": "db", "args": ["hush"]},
        {"command": "db", "args": ["-phush"]},
        {"command": "npx", "args": ["-y", "db", "hush"]},
        {"command": "db hush0123456789abcdefgh"},
        {"type": "http", "url": "https://a.invalid/hush/mcp"},
        {"command": "db", "args": ["postgres://me:hush@db/shop"]},
        {"type": "http", "url": "https://a.invalid/mcp?token=hush"},
        {"type": "http", "url": "https://a.invalid", "headers": {"X": "Bearer hush"}},
    ],
)
def test_a_secret_is_kept_off_the_disk_wherever_a_flag_holds_it(entry):
    web = {"url": "https://a.invalid/?key=${KEY}", "headers": {"X": "Bearer ${TOKEN}"}}
    files = {"command": "npx", "args": ["-y", "@a/files@1.2", "--root=./src", "${KEY}", "/srv"]}
    kept = {"web": web, "files": files}
    servers, hooks = {"private": entry, **kept}, {"Stop": [{"hooks": [entry]}]}
    rules = {"deny": ["Read(token=x)"]}
    settings = {"hooks": hooks, "apiKeyHelper": "echo sk-ant-hush-0000", "permissions": rules}
    agents = {"scout": {"prompt": "Look", "mcpServers": [servers, "shared"], "hooks": hooks}}
    stored = for_disk(Flags(mcp_config=servers, settings=settings, agents=agents))
    assert b"hush" not in msgspec.json.encode(stored)
    assert (stored.mcp_config, stored.settings["permissions"]) == (kept, rules)
    assert stored.agents["scout"]["mcpServers"] == [kept, "shared"]


def test_waking_takes_secrets_back_from_their_file_unless_it_has_changed(machine, model, home):
    servers = home.write("servers.json", config(box=plain(env={"TOKEN": "hush"})))
    settings = home.write("settings.json", {"env": {"OTHER": "hush"}})
    given = *flags()[:2], "--mcp-config", servers, "--settings", settings
    model.will(say("Ready."))
    with machine.shared_engine(), watching(machine) as me:
        row = me.sees(me.dispatch("go", *given), state="done")
    state = machine.paths.jobs / row.id / "state.json"
    assert "hush" not in state.read_text()

    home.write("settings.json", {"env": {"OTHER": "edited"}})
    asks = [call("mcp__box__variable", name=name) for name in ("TOKEN", "OTHER")]
    model.will(call("WaitForMcpServers"), *asks, say("Back."))
    with machine.shared_engine(), watching(machine) as me:
        me.request(Reply(row.id, "more", me.launch()))
        me.sees(row, summary="Back.")
        assert list(machine.host.fleet.launches[row.session].flags.withheld) == ["settings"]
    assert [*map(text_of, model.last.results[-2:])] == ["hush", "unset"]
    assert "hush" not in state.read_text()


def test_a_guard_that_could_not_be_stored_makes_its_calls_ask(roost):
    guard = {"hooks": {"PreToolUse": [hook("check --token=hush", "Bash")]}}
    stored = json.dumps(for_disk(Flags(settings=guard)).settings)
    given = "--allowedTools", "Bash", "--settings", stored
    (result,) = roost.perform(call("Bash", command="touch made"), flags=given)
    assert result["is_error"] and not (roost.repo / "made").exists()
