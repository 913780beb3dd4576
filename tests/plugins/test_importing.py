import json
from importlib import import_module

from tests.kit import say
from tests.plugins.conftest import files_in

command = import_module("roost.app.cli.import")
CODEX = """
[mcp_servers.docs]
url = "http://127.0.0.1:1/mcp"
bearer_token_env_var = "DOCS_TOKEN"
disabled_tools = ["erase"]

[mcp_servers.off]
command = "true"
enabled = false

[mcp_servers.odd]
args = 3
"""
GEMINI = """{
  // A comment, as Gemini allows.
  "mcpServers": {"db": {"command": "db", "cwd": "tools", "env": {"URL": "x://$HOST"}}}
}"""


def test_i_bring_codex_and_gemini_over(machine, home, repo, shell):
    home.write(".codex/config.toml", CODEX)
    home.write(".codex/agents/scout.toml", 'description = "Looks"\ndeveloper_instructions = "Go"')
    home.write(".codex/prompts/mine.md", "Theirs")
    home.write(".roost/commands/mine.md", "Mine")
    home.write(".agents/skills/pdf/SKILL.md", "PDFs")
    home.write(".agents/skills/pdf/run.sh", "true").chmod(0o755)
    home.write(".gemini/commands/broken.toml", "prompt = ")
    home.write(".gemini/agents/a.md", "---\nname: a\ndescription: A\ntools: [replace, x]\n---\nA")
    repo.write(".gemini/settings.json", GEMINI)
    before = files_in(home.path)
    listed = shell(command, "--dry-run")
    for text in ("turned off there", "is already there", "not TOML", "odd", "(without x)"):
        assert text in listed
    assert "Nothing was imported" in shell(command) and files_in(home.path) == before

    shell(command, "--yes")
    state = json.loads(home.read(".roost/state.json"))
    headers = {"Authorization": "Bearer ${DOCS_TOKEN}"}
    docs = {"type": "http", "url": "http://127.0.0.1:1/mcp", "headers": headers}
    assert state["mcpServers"] == {"docs": docs}
    db = state["projects"][str(repo.path)]["mcpServers"]["db"]
    assert db["args"][2:] == [str(repo / "tools"), "db"] and db["env"] == {"URL": "x://${HOST}"}
    assert "mcp__docs__erase" in home.read(".roost/settings.json")
    assert 'tools: ["Edit"]' in home.read(".roost/agents/a.md")
    assert home.read(".roost/commands/mine.md") == "Mine"
    assert (home / ".roost/skills/pdf/run.sh").stat().st_mode & 0o100
    assert "There is nothing to import." in shell(command, "--yes")


def test_nothing_comes_from_an_untrusted_repository(machine, repo, shell):
    repo.write(".gemini/settings.json", GEMINI)
    machine.distrust()
    assert "has not been trusted" in shell(command, "gemini", "--yes")
    assert not machine.paths.state.exists()


async def test_what_i_tick_works_at_once(roost, model, home, repo):
    home.write(".codex/AGENTS.md", "Unwanted")
    home.write(".codex/prompts/fix.md", "Fix $1 before $2 for $$5.")
    repo.write("GEMINI.md", "See @./style.md")
    repo.write("style.md", "Tabs, always.")
    repo.write(".gemini/commands/git/say.toml", 'prompt = "For $1: !{echo {{args}}}"')
    async with roost.open() as me:
        await me.ask("/import")
        await me.see("import those ticked")
        await me.press("space")
        await me.see("[ ] the instructions")
        await me.press("enter")
        await me.see("Imported the command git:say")
        model.will(say("Fixed."), say("Said."))
        await me.ask("/fix this that")
        await me.see("Fixed.")
        await me.ask("/git:say two  words")
        await me.see("Said.")
    told = model.last.text
    assert "Fix this before that for $5." in told and "For $1: two  words" in told
    assert "Tabs, always." in told and "Unwanted" not in told
