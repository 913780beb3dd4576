import re

import pytest

from tests.kit import call, say


def loaded(roost):
    roost.perform()
    return re.findall(r"RULE-(\w+)", roost.model.last.text)


def test_instructions_load_from_the_user_down_to_the_project(roost, home, repo):
    home.write(".claude/CLAUDE.md", "RULE-user")
    home.write("CLAUDE.md", "RULE-parent")
    repo.write("CLAUDE.local.md", "RULE-local")
    repo.write(".claude/CLAUDE.md", "\ufeffRULE-dot\r\n")
    repo.write("CLAUDE.md", "@AGENTS.md\nRULE-claude")
    repo.write("AGENTS.md", "RULE-agents")
    assert loaded(roost) == ["user", "parent", "agents", "claude", "dot", "local"]


def test_a_linked_file_loads_once(roost, repo):
    repo.write("AGENTS.md", "RULE-once")
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    assert loaded(roost) == ["once"]


def test_imports_go_four_hops_and_skip_code_and_comments(roost, repo):
    repo.write(
        "CLAUDE.md",
        "See @docs/1.md.\n`@no.md`\n```\n@no.md\n<!-- RULE-code -->\n```\n"
        "<!--\nRULE-hidden @no.md\n-->\n",
    )
    repo.write("no.md", "RULE-no")
    for hop in range(1, 6):
        repo.write(f"docs/{hop}.md", f"RULE-{hop} @{hop + 1}.md")
    assert loaded(roost) == ["code", "1", "2", "3", "4"]


def test_excluded_and_huge_files_are_skipped(roost, model, home, repo):
    home.write(".roost/settings.json", {"claudeMdExcludes": ["**/project/AGENTS.md"]})
    repo.write("AGENTS.md", "RULE-excluded")
    repo.write("CLAUDE.md", "RULE-huge" + " " * 5_000_000)
    model.will(say("OK."))
    assert "CLAUDE.md: over the limit of 4 MiB" in roost.run("-p", "go").stderr
    assert "RULE-" not in model.last.text


def test_a_subdirectorys_instructions_load_once_when_a_file_there_is_read(roost, model, repo):
    repo.write("api/CLAUDE.md", "RULE-api")
    for name in "ab":
        repo.write(f"api/v1/{name}.py", "pass")
    roost.perform(call("Read", file_path="api/v1/a.py"), call("Read", file_path="api/v1/b.py"))
    assert [request.text.count("RULE-api") for request in model.requests] == [0, 1, 1]


async def test_a_project_cannot_pull_in_outside_files_until_i_approve(roost, model, home, repo):
    home.write("private.md", "RULE-private")
    (repo / "AGENTS.md").symlink_to(home.write("linked.md", "RULE-linked"))
    repo.write("CLAUDE.md", "@~/private.md")
    assert loaded(roost) == []

    model.will(say("OK."))
    async with roost.open("go", size=(200, 30)) as me:
        await me.see("private.md", "linked.md")
        await me.answer("Load instructions from outside", "y")
        await me.see("OK.")
    assert loaded(roost) == ["linked", "private"]


@pytest.mark.parametrize("place", ["project/.roost/worktrees/fix", "download/src"])
def test_a_file_above_the_session_cannot_pull_in_outside_files_either(roost, home, repo, place):
    home.write("private.md", "RULE-private")
    home.write("CLAUDE.md", f"@{home.write('../mine.md', 'RULE-mine')}")
    home.write(f"{place}/.git", "")
    top = place.partition("/")[0]
    home.write(f"{top}/CLAUDE.md", "@~/private.md @style.md")
    home.write(f"{top}/style.md", "RULE-style")
    roost.directory = home / place
    assert loaded(roost) == ["mine", "style"]


def test_rules_load_at_the_start_or_when_a_file_matches_their_paths(roost, model, home, repo):
    home.write(".claude/rules/mine.md", "RULE-user")
    repo.write(".claude/rules/deep/always.md", "---\ndescription: x\n---\nRULE-always")
    repo.write(".claude/rules/web.md", "---\npaths:\n  - src/**/*.{ts,tsx}\n---\nRULE-web")
    repo.write(".claude/rules/many.md", f"---\npaths: '{'{a,b}' * 11}'\n---\nRULE-many")
    (repo / ".claude/rules/deep/loop").symlink_to("..")
    names = ("a.ts", "src/ui/b.tsx", "src/c.ts")
    model.will(*(call("Read", file_path=str(repo.write(name, "x"))) for name in names), say("OK."))
    assert "more than 1,000 patterns" in roost.run("-p", "go").stderr
    seen = [re.findall(r"RULE-(\w+)", request.text) for request in model.requests]
    assert seen == [["user", "always"]] * 2 + [["user", "always", "web"]] * 2


def test_the_agent_keeps_notes_beside_those_from_claude_code(roost, model, home, repo):
    folder = roost.paths.sessions_of(repo.path)
    lines = "".join(f"RULE-{number}\n" for number in range(300))
    home.write(f".claude/projects/{folder.name}/memory/MEMORY.md", lines)
    note = call("Write", file_path=f"{folder}/memory/MEMORY.md", content="RULE-new")
    roost.perform(note, flags=())

    (roost.directory / "sub").mkdir()
    roost.directory /= "sub"
    assert loaded(roost) == [*map(str, range(200)), "new"]
    roost.env["CLAUDE_CODE_DISABLE_AUTO_MEMORY"] = "1"
    assert loaded(roost) == []
