import json
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from roost.app.permissions.sandbox import bubblewrap, seatbelt
from roost.app.permissions.sandbox.access import Grounds
from roost.app.permissions.sandbox.hosts import Host
from tests.kit import call, needs, say
from tests.kit.extensions import cast, hook


@pytest.fixture
def confine(roost, home, repo):
    needs("bwrap")
    needs("curl")

    def confine(permissions=None, **sandbox):
        settings = {"sandbox": {"enabled": True, **sandbox}, "permissions": permissions or {}}
        home.write(".roost/settings.json", json.dumps(settings))

    return confine


@pytest.fixture
def site():
    class Hello(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"served {self.path}".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hello) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def outputs(roost, repo, *scripts):
    """Each runs from a file, so that only the sandbox can stop it."""
    for number, script in enumerate(scripts):
        repo.write(f"{number}.sh", script)
    calls = (call("Bash", command=f"sh {number}.sh") for number in range(len(scripts)))
    return [result["content"] for result in roost.perform(*calls, flags=())]


def test_a_command_runs_unasked_and_writes_only_where_it_should(roost, confine, repo, home):
    permissions = {"deny": ["Edit(LICENSE)"], "additionalDirectories": ["~/added"]}
    confine(permissions, filesystem={"allowWrite": ["~/cache/"]})
    home.write("added/.git/HEAD", "")
    home.write("added/inner/.git/config", "")
    home.write("cache/old", "")
    repo.write("LICENSE", "MIT")
    config = repo.read(".git/config")
    allowed = ["made", "$TMPDIR/t", "~/cache/new", ".git/description", "$npm_config_cache/x"]
    refused = ["~/made", "LICENSE", ".git/config", ".git/hooks/pre-commit", ".mcp.json"]
    refused += [".roost/settings.json", ".claude/settings.json", "~/.roost/settings.json"]
    refused += ["~/added/.git/hooks/pre-commit", "~/added/inner/.git/config"]
    attempts = "\n".join(
        f"(mkdir -p $(dirname {path}); echo x > {path}) && echo 'wrote {path}'"
        for path in allowed + refused
    )
    written, moved = outputs(roost, repo, attempts, "mv .git elsewhere || rmdir .roost")
    assert [line[6:] for line in written.splitlines() if line.startswith("wrote")] == allowed
    assert "Commands run in a sandbox" in written
    assert "Exit code 1" in moved
    assert repo.read(".git/config") == config
    assert {path.name for path in repo.path.iterdir()} == {
        ".git",
        "0.sh",
        "1.sh",
        "LICENSE",
        "made",
    }


def test_secrets_and_sockets_are_out_of_reach(roost, confine, repo, home):
    confine(
        {"deny": ["Read(.env)", "Read(**/vault/*.key)", "Read(certs/**/*)"]},
        filesystem={"denyRead": ["~/private"], "allowRead": ["~/private/public"]},
        credentials={"envVars": [{"name": "TOKEN", "mode": "deny"}]},
    )
    roost.env["TOKEN"] = "secret"
    hidden = [".ssh/id", ".aws/keys", ".roost/secret", "private/diary", "project/deep/.env"]
    hidden += ["project/deep/Vault/main.KEY", "project/certs/old/server"]
    for name in hidden:
        home.write(name, "secret")
    home.write("private/public/notes", "open")
    connect = f"{sys.executable} -c 'import socket; socket.socket(1).connect(\"../s\")'"
    connect += f"; {sys.executable} -c 'import socket as s; s.socketpair(); s.socketpair(1, 2)'"
    with socket.create_server(str(home / "s"), family=socket.AF_UNIX):
        read, listed, connected = outputs(
            roost,
            repo,
            f"cd; cat {' '.join(hidden)} private/public/notes 2>/dev/null; echo $TOKEN",
            f"ls {roost.runtime.socket}",
            connect,
        )
    assert read == "open"
    assert "No such file" in listed
    assert connected.count("Operation not permitted") == 2


def test_commits_work_in_a_worktree_and_git_cannot_be_redirected(roost, confine, repo, home):
    confine()
    repo.git("commit", "--allow-empty", "-m", "Start")
    repo.git("worktree", "add", ".roost/worktrees/a")
    roost.directory = repo / ".roost/worktrees/a"
    script = """git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m Inside
        for file in .git ../../../.git/worktrees/a/commondir ../../../main.txt; do
            (echo x > $file) 2>/dev/null && echo wrote $file
        done
        echo /elsewhere > ../../../.git/commondir"""
    home.write("script", script)
    (result,) = roost.perform(call("Bash", command="sh ~/script"), flags=())
    assert "wrote" not in result["content"]
    assert "would redirect git, so it was renamed" in result["content"]
    assert "Inside" in repo.git("log", "--oneline", "a")


def test_subagents_and_skills_are_confined_and_a_worktree_can_be_made(roost, model, repo, home):
    needs("bwrap")
    settings = {
        "sandbox": {"enabled": True, "filesystem": {"denyRead": ["key"]}},
        "permissions": {"deny": ["Read(.env)"], "allow": ["Skill"]},
        "hooks": {"SessionStart": [hook("echo export FROM=hook >> $CLAUDE_ENV_FILE")]},
    }
    home.write(".roost/settings.json", json.dumps(settings))
    repo.git("commit", "--allow-empty", "-m", "Start")
    for name in (".env", "key"):
        repo.write(name, "secret")
    command = (
        f"exec 2>/dev/null; touch ~/out; for f in .env key; do cat {repo.path}/$f; done; "
        "echo from-$FROM"
    )
    home.write(".claude/skills/look/SKILL.md", f"Saw !`{command} > $TMPDIR/t; cat $TMPDIR/t`")
    agent = call(
        "Agent", description="Look", prompt="Look", isolation="worktree", run_in_background=False
    )
    cast(
        model,
        [call("Skill", skill="look"), agent, say("Done.")],
        [call("Bash", command=command), say("Looked.")],
    )
    assert roost.run("-p", "go").stdout == "Done.\n"
    assert "Saw from-hook" in model.last.text
    assert model.requests[-2].results[0]["content"] == "from-hook"
    assert not (home / "out").exists()


def test_a_commit_works_from_a_subfolder_and_keeps_what_is_hidden(roost, confine, repo):
    confine(filesystem={"denyRead": ["secrets"]})
    repo.write("package/secrets/key", "secret")
    repo.commit()
    repo.write("package/new", "")
    roost.directory = repo / "package"
    commit = "git add -A && git -c user.name=a -c user.email=a@example.com commit -m Inside"
    roost.perform(call("Bash", command=commit), flags=())
    assert repo.git("ls-tree", "-r", "--name-only", "HEAD").split() == [
        "package/new",
        "package/secrets/key",
    ]


def test_my_own_proxy_carries_the_traffic(roost, confine, repo, site):
    confine(network={"allowedDomains": ["a.test"]})
    roost.env |= {"http_proxy": f"http://me:secret@{site}", "no_proxy": "127.0.0.1"}
    fetched = outputs(roost, repo, "curl -s a.test/page; env | grep me:secret; true")
    assert fetched == ["served http://a.test/page"]


async def test_i_am_asked_once_about_a_new_host(roost, confine, model, site):
    confine()
    fetch = f"curl -s --noproxy '' http://{site}/one; curl -sp --noproxy '' http://{site}/two"
    agent = call("Agent", description="Fetch", prompt="Fetch", run_in_background=False)
    cast(
        model,
        [call("Bash", command=fetch), agent, say("Fetched.")],
        [call("Bash", command=fetch), say("Again.")],
    )
    async with roost.open() as me:
        await me.ask("fetch it")
        await me.answer(f"Let a sandboxed command reach {site}?", "y")
        await me.see("Fetched.")
    for request in model.requests[-2:]:
        assert request.results[0]["content"] == "served /oneserved /two"


@pytest.mark.parametrize(
    ("network", "permissions", "expected"),
    [
        ({"allowedDomains": ["127.0.0.1"]}, {}, "served /"),
        ({"strictAllowlist": True}, {"allow": ["WebFetch(domain:127.0.0.1)"]}, "served /"),
        ({"strictAllowlist": True}, {}, "not in sandbox.network.allowedDomains"),
        ({"allowedDomains": ["*"], "deniedDomains": ["127.0.0.1"]}, {}, "deniedDomains"),
        ({}, {}, "nobody is here"),
    ],
)
def test_settings_decide_hosts(roost, confine, repo, site, network, permissions, expected):
    confine(permissions, network=network)
    direct, proxied = outputs(roost, repo, f"curl -s {site}", f"curl -s --noproxy '' {site}")
    assert direct == "Exit code 7"
    assert expected in proxied


def test_leaving_the_sandbox_takes_the_usual_approval(roost, confine, home):
    confine({"allow": ["Bash(sh out *)"], "deny": ["Bash(curl *)"]}, excludedCommands=["sh out *"])
    home.write("project/out", "touch ~/$1")
    out = {"dangerouslyDisableSandbox": True}
    results = roost.perform(
        call("Bash", command="sh out excluded"),
        call("Bash", command="sh out chained && true"),
        call("Bash", command="sh ./out asked", **out),
        call("Bash", command="curl --version"),
        call("Bash", command="rmdir ~"),
        flags=(),
    )
    _, chained, asked, denied, critical = (result["content"] for result in results)
    assert (home / "excluded").exists()
    assert "Read-only file system" in chained
    assert "It would run outside the sandbox" in asked
    assert "Blocked by the deny rule" in denied
    assert "needs approval" in critical

    confine(allowUnsandboxedCommands=False)
    (result,) = roost.perform(call("Bash", command="sh out anyway", **out), flags=())
    assert "Read-only file system" in result["content"]


async def test_without_bubblewrap_i_am_warned_and_asked(roost, confine, model, monkeypatch):
    monkeypatch.setattr(bubblewrap, "_SYSTEM_PATH", "/nowhere")
    confine()
    model.will(call("Bash", command="make"))
    async with roost.open() as me:
        await me.ask("build")
        await me.see("bubblewrap is not installed", "Run this command?")
    confine(failIfUnavailable=True)
    done = roost.run("-p", "build")
    assert done.returncode == 1
    assert "failIfUnavailable" in done.stderr


async def test_i_turn_it_on_for_this_project(roost, repo):
    async with roost.open() as me:
        await me.ask("/sandbox")
        await me.see("Overrides", "Dependencies")
        await me.press("enter")
        await me.until(lambda: any("unasked" in row and "current" in row for row in me.lines))
    assert json.loads(repo.read(".roost/settings.local.json"))["sandbox"]["enabled"]


def test_a_repository_cannot_lift_the_file_limits(roost, confine, repo):
    confine()
    repo.write(".roost/settings.json", '{"sandbox": {"filesystem": {"disabled": true}}}')
    assert "Read-only" in outputs(roost, repo, "touch ~/made")[0]
    confine(filesystem={"disabled": True})
    assert outputs(roost, repo, "touch ~/made") == ["(no output)"]


def test_domains_match_by_name_and_port():
    entries = ["*.a.test", "b.test:8080", "[::1]"]
    hosts = ["x.y.A.test.", "a.test", "xa.test", "b.test:8080", "b.test", "[::1]:22"]
    found = [host for host in hosts if Host.parse(host, 443).is_among(entries)]
    assert found == ["x.y.A.test.", "b.test:8080", "[::1]:22"]


def test_the_macos_profile_puts_narrower_paths_last():
    project = Path('/srv/my "app"')
    zones = Grounds(Path("/home"), [project], hidden=[Path("/home/.ssh")]).zones()
    profile = seatbelt.profile(zones, 3128, unix_sockets=False)
    opened = profile.index(r'(allow file-read* file-write* (subpath "/srv/my \"app\""))')
    assert profile.index(r'(deny file-write* (subpath "/srv/my \"app\"/.roost"))') > opened
    assert '(deny file-read-data file-write* network-outbound (subpath "/home/.ssh"))' in profile
