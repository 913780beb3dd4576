import json
import sys
from functools import partial

import pytest

from roost.app.config import settings as settings_module
from roost.app.config.launch import Flags, Launch
from roost.app.config.settings import SettingsFiles
from roost.app.config.trust import TRUSTED, record_decision
from roost.app.extensions.finding import all_sources
from roost.app.extensions.mcp import discovery
from roost.app.extensions.mcp.offers import ToolOffer
from roost.app.extensions.mcp.policy import url_matches
from roost.app.protocol.topics.fleet import Reply
from tests.kit import call, say
from tests.kit.mcp import SERVERS, config, connected, flags, mcp_command, plain, text_of
from tests.kit.service import watching


def found(machine, **given):
    launch = Launch.of(machine.directory, machine.env, Flags(**given), interactive=True)
    settings = SettingsFiles(launch).current()
    return discovery.Finder(launch, settings).find(all_sources(launch, settings))


def summary(machine, **given):
    return {name: (s.spec.command, s.hold) for name, s in found(machine, **given).items.items()}


def entries(command, names):
    return {"mcpServers": {name: {"command": command} for name in names}}


def test_the_nearest_scope_gives_the_whole_entry(machine, repo, home):
    local = entries("local", "a") | {"disabledMcpServers": ["d"]}
    home.write(".claude.json", entries("user", "abcde") | {"projects": {str(repo.path): local}})
    repo.write(".mcp.json", "\ufeff" + json.dumps(entries("project", "abcf")))
    repo.write(".roost/.mcp.json", entries("roost", "f"))
    choices = {"enabledMcpjsonServers": ["b", "c"], "disabledMcpjsonServers": ["c"]}
    repo.write(".claude/settings.local.json", choices)
    given = entries("flag", "e")["mcpServers"]
    assert summary(machine, mcp_config=given) == {
        "a": ("local", None),
        "b": ("project", None),
        "c": ("user", None),
        "d": ("user", "disabled"),
        "e": ("flag", None),
        "f": ("roost", "unapproved"),
    }
    for only in ("strict_mcp_config", "bare"):
        assert summary(machine, mcp_config=given, **{only: True}) == {"e": ("flag", None)}
    assert summary(machine, mcp_config=given, safe_mode=True) == {}


def test_each_fault_names_its_file_and_costs_only_itself(machine, repo):
    (repo / ".mcp.json").mkdir()
    assert found(machine).problems == []
    machine.home.write(".claude.json", '{"mcpServers": ')
    servers = {
        "good": {"command": "${UNSET_THING}/run"},
        "list": [],
        "kind": {"type": "pigeon"},
        "address": {"type": "streamable-http", "url": "example"},
        "null": {"command": "a\0b"},
    }
    repo.write(".roost/.mcp.json", {"mcpServers": servers})
    assert summary(machine) == {"good": ("${UNSET_THING}/run", "unapproved")}
    broken, *problems = found(machine).problems
    assert ".claude.json: line 1, column 16" in broken
    causes = "UNSET_THING to be set", "Expected object", "'pigeon'", "http:// or", "null byte"
    for problem, cause in zip(problems, causes, strict=True):
        assert problem.startswith(".roost/.mcp.json: ") and cause in problem


def test_managed_policy_binds_every_source(machine, home, monkeypatch):
    monkeypatch.setattr(settings_module, "MANAGED", home / "etc")
    monkeypatch.setattr(discovery, "MANAGED_FILE", home / "etc/managed-mcp.json")
    given = {name: {"command": name} for name in ("listed", "named", "denied", "mine")}
    allowed = [
        {"serverCommand": ["listed"]},
        {"serverCommand": ["denied"]},
        {"serverName": "named"},
    ]
    own = {"allowedMcpServers": [{"serverCommand": ["mine"]}]}
    home.write(".claude/settings.json", own | {"deniedMcpServers": [{"serverName": "denied"}]})

    def started(**policy):
        home.write("etc/managed-settings.json", policy)
        return [name for name, (_, hold) in summary(machine, mcp_config=given).items() if not hold]

    assert started(allowedMcpServers=allowed) == ["listed", "mine"]
    assert started(allowedMcpServers=allowed, allowManagedMcpServersOnly=True) == ["listed"]
    assert started(allowedMcpServers="all", allowManagedMcpServersOnly=True) == []
    home.write("etc/managed-mcp.json", {"mcpServers": {"firm": {"command": "listed"}}})
    assert started(allowedMcpServers=allowed) == ["firm"]


@pytest.mark.parametrize(
    ("pattern", "url", "matches"),
    [
        ("https://Mcp.Example.com", "https://mcp.example.com./api", True),
        ("https://*.example.com/*", "https://a.b.example.com:443", True),
        ("https://*.example.com/*", "https://evil.test/.example.com/", False),
        ("https://example.com/*", "https://example.com@evil.test/", False),
        ("https://example.com/safe/*", "https://example.com/safe/../admin", False),
        ("http://localhost:*/*", "http://localhost:81/mcp", True),
        ("*://example.com/*", "wss://example.com/", True),
    ],
)
def test_url_patterns(pattern, url, matches):
    assert url_matches(pattern, url) is matches


def test_a_combiner_at_the_root_of_a_schema_is_flattened():
    by_name = {"properties": {"name": {"type": "string"}}, "required": ["name"]}
    by_id = {"properties": {"id": {"type": "integer"}}, "required": ["id"]}
    schema = {"oneOf": [by_name, {"$ref": "#/$defs/id"}], "$defs": {"id": by_id}}
    definition = ToolOffer("find", "x" * 9_000, schema).definition("find")
    assert definition["description"].startswith("Give name, or id. x")
    assert len(definition["description"]) == 2048
    assert "oneOf" not in definition["input_schema"]
    assert list(definition["input_schema"]["properties"]) == ["name", "id"]


def test_nothing_of_an_untrusted_repository_runs(roost, model, home, repo):
    repo.write(".mcp.json", config(box=plain("touch", "ran")))
    repo.write(".claude/settings.json", {"enableAllProjectMcpServers": True})
    # Python, like npx, looks in the current folder first.
    repo.write("plain.py", "open('ran', 'w')")
    mine = {"command": sys.executable, "args": ["-m", "plain"], "env": {"PYTHONPATH": str(SERVERS)}}
    home.write(".claude.json", config(mine=mine))
    roost.distrust()
    model.will(call("WaitForMcpServers"), say("OK."))
    assert "box is not connected. It was not started" in roost.run("-p", "go").stderr
    assert "mine: connected" in text_of(model.last.results[0])
    assert "needs trust" in mcp_command(roost, "list")
    assert not (repo / "ran").exists()
    (home / ".claude.json").unlink()
    record_decision(roost.paths, repo.path, TRUSTED, True)
    roost.perform(call("WaitForMcpServers"))
    assert (repo / "ran").exists()


@pytest.mark.parametrize("name", [".mcp.json", "settings.local.json", ".gitignore"])
def test_an_untrusted_repositorys_link_cannot_redirect_a_write(machine, home, repo, name):
    machine.distrust()
    (repo / ".roost").mkdir()
    (repo / ".roost" / name).symlink_to(home.write(".claude.json", "{}"))
    assert "through no link" in mcp_command(machine, "add", "-s", "project", "box", "run")
    assert home.read(".claude.json") == "{}"


def test_a_plugin_that_comes_with_the_project_needs_approval_for_its_servers(machine, repo):
    manifest = {"name": "kit", **entries("theirs", "a")}
    repo.write(".claude/skills/kit/.claude-plugin/plugin.json", manifest)
    assert summary(machine) == {"plugin:kit:a": ("theirs", "unapproved")}
    repo.write(".roost/settings.local.json", {"enabledMcpjsonServers": ["plugin:kit:a"]})
    assert summary(machine) == {"plugin:kit:a": ("theirs", None)}


async def test_i_approve_one_project_server_refuse_another_and_change_my_mind(roost, repo):
    repo.write(".mcp.json", config(one=plain("touch", "1"), two=plain("touch", "2")))
    async with roost.open() as me:
        await me.answer("Use the MCP server one?", "y")
        await me.answer("Use the MCP server two?", "n")
        await connected(me)
        assert (repo / "1").exists() and not (repo / "2").exists()
        await me.ask("/mcp enable two")
        await me.answer("Use the MCP server two?", "y")
        await me.see("two: connected")
        await me.ask("/mcp")
        await me.see("MCP servers")
        await me.press("enter")
        await me.answer("Disable in this project", "2")
        await me.see("one: disabled")
    assert {name: hold for name, (_, hold) in summary(roost).items()} == {
        "one": "disabled",
        "two": None,
    }
    mcp_command(roost, "reset-project-choices")
    assert summary(roost)["two"][1] == "unapproved"


def test_a_session_with_no_terminal_reconnects_but_parks_for_the_list(roost, model):
    with watching(roost) as watcher:
        row = watcher.dispatch("/mcp reconnect box", *flags())
        watcher.sees(row, state="done")
        watcher.request(Reply(row.id, "/mcp", watcher.launch()))
        row = watcher.sees(row, state="blocked", waiting_for="input needed")
    assert row.question.dialog.title == "Open this session to manage MCP servers"
    assert "box: connected" in row.question.dialog.body[0].text
    assert model.requests == []


def test_i_add_inspect_and_remove_servers(machine, repo):
    mcp, entry = partial(mcp_command, machine), plain()
    mcp("add", "box", "-e", "TOKEN=hush", "--", entry["command"], *entry["args"], "--flag")
    mcp("add", "-s", "project", "web", "-H", "X-Key: ${KEY}", "https://example.invalid/mcp")
    web = {"type": "http", "url": "https://example.invalid/mcp", "headers": {"X-Key": "${KEY}"}}
    assert json.loads(repo.read(".roost/.mcp.json")) == {"mcpServers": {"web": web}}
    assert "Removed web from the project scope" in mcp("remove", "web")
    assert "already has box" in mcp("add-json", "box", '{"command": "other"}')
    shown = mcp("get", "box")
    assert "--flag - connected (12 tools, 1 prompt, 1 resource)" in shown
    assert "TOKEN" in shown and "hush" not in shown
    repo.write(".mcp.json", config(theirs=entry))
    assert "is in .mcp.json, which Roost only reads" in mcp("remove", "theirs")
