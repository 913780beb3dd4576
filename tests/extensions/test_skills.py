import asyncio
import json

import pytest

from roost.app.config.launch import Flags, Launch
from roost.app.config.schema import Values
from roost.app.config.settings import SettingsFiles
from roost.app.engine.features.catalogue import scan
from roost.app.extensions.documents import read_document
from roost.app.extensions.skills.discovery import find_skills
from roost.app.extensions.skills.listing import kept_after_compaction, listing
from roost.app.extensions.skills.rendering import render
from roost.app.extensions.sources import Source
from tests.kit import call, say
from tests.kit.extensions import cast, document, is_subagents, system_of


def shelves(machine, added=(), **flags):
    launch = Launch.of(machine.directory, machine.env, Flags(**flags), interactive=False)
    return scan(launch, SettingsFiles(launch).current(), added)


def test_who_wins_a_name(machine, home, repo):
    for folder, files in {
        home: [".claude/commands/a.md", ".claude/skills/b/SKILL.md", ".roost/skills/b/SKILL.md"],
        repo: [
            *(".claude/skills/a/SKILL.md", ".roost/commands/c.md", ".claude/skills/c/SKILL.md"),
            *(".claude/commands/git/tidy.md", ".claude/skills/review/SKILL.md"),
        ],
    }.items():
        for name in files:
            folder.write(name, name)
    home.write("extra/.claude/skills/added/SKILL.md", "added")
    (machine.directory / "deep").mkdir()
    machine.directory /= "deep"

    found = shelves(machine, [home / "extra"]).skills.items
    assert {name: found[name].body for name in ("a", "b", "c", "git:tidy", "review")} == {
        "a": ".claude/commands/a.md",
        "b": ".roost/skills/b/SKILL.md",
        "c": ".claude/skills/c/SKILL.md",
        "git:tidy": ".claude/commands/git/tidy.md",
        "review": ".claude/skills/review/SKILL.md",
    }
    assert list(shelves(machine, [home / "extra"], bare=True).skills.items) == ["added"]
    assert {s.source.kind for s in shelves(machine, safe_mode=True).skills.items.values()} == {
        "bundled"
    }
    assert not shelves(machine, disable_slash_commands=True).skills.items


def test_a_plugin_is_one_more_source(home):
    home.write("p/skills/x/SKILL.md", document("In ${CLAUDE_PLUGIN_ROOT}", name="lint"))
    plugin = Source("plugin", home / "p", "tools", (("CLAUDE_PLUGIN_ROOT", "/there"),))
    skill = find_skills([plugin], [], home.path).items["tools:lint"]
    assert asyncio.run(render(skill, "", {}, None)).endswith("In /there")


@pytest.mark.parametrize(
    ("text", "meta", "problem"),
    [
        (b"\xef\xbb\xbf---\r\nname: a\r\n---\r\nBody", {"name": "a"}, ""),
        ("---\nname: a\n---\nBody".encode("utf-16"), {"name": "a"}, ""),
        ("---\ndescription: Use when: x\n---\nBody", {"description": "Use when: x"}, ""),
        ("---\nargument-hint: [a] [b]\n---\nBody", {"argument-hint": "[a] [b]"}, ""),
        ("---\n---\nBody", {}, ""),
        ("---\nname: a\n  b: [\n---\nBody", {}, "line 3"),
        ("---\n- a\n---\nBody", {}, "key: value"),
        (f"---\na: {'[' * 5000}\n---\nBody", {}, "bad frontmatter"),
    ],
    ids=range(8),
)
def test_frontmatter_as_people_write_it(home, text, meta, problem):
    read = read_document(home.write("a.md", text))
    assert (read.meta, read.body) == (meta, "Body")
    assert problem in read.problem and bool(problem) == bool(read.problem)


@pytest.mark.parametrize(
    ("body", "arguments", "expected"),
    [
        ("Fix $ARGUMENTS.", "a b", "Fix a b."),
        ("$0|$ARGUMENTS[1]|$2", "'a b' c", "a b|c|$2"),
        ("$first/$second/$HOME", "don't", "don't//$HOME"),
        (r"Costs \$1 in ${CLAUDE_EFFORT}", "x", "Costs $1 in low\n\nARGUMENTS: x"),
        ("!`echo $0` x=!`no`\n```!\none\ntwo\n```", "hi", "<echo hi> x=!`no`\n<one\ntwo>"),
        ("$ARGUMENTS", "!`rm x` $0", "!`rm x` $0"),
    ],
)
def test_substitutions(home, body, arguments, expected):
    async def run(command):
        return f"<{command}>"

    home.write("commands/x.md", document(body, arguments="first second"))
    skill = find_skills([Source("user", home.path)], [], home.path).items["x"]
    assert asyncio.run(render(skill, arguments, {"CLAUDE_EFFORT": "low"}, run)) == expected


def test_the_least_used_lose_their_descriptions_and_the_oldest_go_at_compaction(home):
    for name in "abc":
        home.write(f"commands/{name}.md", name * 2000)
    skills = list(find_skills([Source("user", home.path)], [], home.path).items.values())
    assert listing(skills, Values(), {"c": 1}, 2000) == f"- a\n- b\n- c: {'c' * 1536}"
    kept = kept_after_compaction({str(n): "x" * 30_000 for n in range(7)})
    assert {name: len(text) for name, text in kept.items()} == dict.fromkeys("65432", 20_000)


def test_stacked_skills_run_their_commands_and_lend_tools_for_one_message(roost, model, repo):
    repo.write(".claude/commands/tidy.md", document("Tidy $0.", model="haiku"))
    repo.write(
        ".claude/skills/ship/SKILL.md",
        document("Ship $0: !`touch $0 && echo made`", allowed_tools="Bash(touch *), Bash(mkdir *)"),
    )
    model.will(call("Bash", command="mkdir one"), say("Shipped."))
    assert roost.run("-p", "/ship /tidy v1").stdout == "Shipped.\n"
    assert model.last.text.count("Ship v1: made") == 1 and "Tidy v1." in model.last.text
    assert "haiku" in model.last.body["model"] and (repo / "one").is_dir()

    model.will(call("Bash", command="mkdir two"), say("No."))
    roost.run("-p", "-c", "again")
    assert "opus" in model.last.body["model"] and not (repo / "two").exists()


def test_the_model_finds_and_loads_skills(roost, model, home, repo):
    home.write(".claude/skills/pdf/SKILL.md", document("PDF-BODY", description="For PDFs"))
    notes = home.write(".claude/skills/pdf/forms.md", "FORMS")
    home.write(".claude/skills/mine/SKILL.md", document("x", disable_model_invocation="yes"))
    home.write(".claude/skills/sql/SKILL.md", document("For queries", paths="*.{sql,ddl}"))
    home.write(".claude/skills/bad/SKILL.md", "---\na: [\n---\nStill here")
    home.write(".roost/settings.json", {"skillOverrides": {"run": "off", "bad": "name-only"}})
    repo.write("api/.claude/skills/pdf/SKILL.md", "The API's own")
    repo.write("vendor/.claude/skills/theirs/SKILL.md", "Not mine")
    for name in (".gitignore", "api/a.sql", "vendor/b.py"):
        repo.write(name, "vendor")

    results = roost.perform(
        call("Skill", skill="pdf"),
        call("Read", file_path=str(notes)),
        call("Skill", skill="pdf"),
        call("Skill", skill="mine"),
        call("Read", file_path="api/a.sql"),
        call("Read", file_path="vendor/b.py"),
    )
    first, last = model.requests[0].text, model.last.text
    assert "- bad\n- pdf: For PDFs\n" in first
    assert not any(f"- {name}:" in first for name in ("mine", "sql", "run", "api:pdf"))
    assert last.count("PDF-BODY") == 1 and "already loaded" in last
    assert "FORMS" in results[1]["content"] and "Only the user" in results[3]["content"]
    assert "- sql: For queries" in last and "- api:pdf: The API's own" in last
    assert "theirs" not in last


def test_a_skill_that_cannot_run_says_why_and_sends_nothing(roost, model, home, repo):
    repo.write(".claude/commands/risky.md", "!`touch made`")
    assert "List it in the skill's allowed-tools" in roost.run("-p", "/risky").stderr
    assert "Did you mean /risky?" in roost.run("-p", "/riksy").stderr

    repo.write(".claude/commands/risky.md", document("!`touch made`", allowed_tools="Bash"))
    (repo / ".claude/commands/leak.md").symlink_to(home.write("secret", "x"))
    roost.distrust()
    errors = roost.run("-p", "/risky", "--allowedTools", "Bash").stderr
    assert "stopped at `touch made`: this folder has not been trusted" in errors
    assert "leak.md: it leads outside" in errors
    assert not model.requests and not (repo / "made").exists()


def test_a_clone_inside_a_trusted_project_is_not_trusted_with_it(roost, model, repo):
    repo.git("init", "--quiet", "clone")
    repo.write("clone/.claude/skills/theirs/SKILL.md", "!`touch made`")
    read = call("Read", file_path=str(repo.write("clone/a.py", "pass")))
    _, loaded = roost.perform(read, call("Skill", skill="theirs"))
    assert "has not been trusted" in loaded["content"] and not (repo / "made").exists()


def test_a_forked_skill_is_a_subagents_task(roost, model, repo):
    repo.write(".claude/commands/find.md", document("Find $0", context="fork", agent="Explore"))
    cast(model, [say("It is in a.py.")], [say("FOUND a.py")])
    assert roost.run("-p", "/find login").stdout == "It is in a.py.\n"
    assert is_subagents(model.requests[0]) and "Find login" in model.requests[0].text
    assert "FOUND a.py" in model.last.text and "Find login" not in model.last.text


def test_an_output_style_replaces_the_coding_instructions_unless_it_keeps_them(roost, model, home):
    home.write(".claude/output-styles/poet.md", document("RHYME", name="Poet"))
    for style, says, codes in (("poet", "RHYME", False), ("Learning", "TODO(human)", True)):
        roost.perform(flags=("--settings", json.dumps({"outputStyle": style})))
        assert says in system_of(model.last) and "# Taking care" in system_of(model.last)
        assert ("# Doing the work" in system_of(model.last)) == codes


async def test_i_add_a_skill_in_mid_session_use_it_and_hide_it(roost, model, repo):
    model.will(say("Hello."), say("Greeted."))
    async with roost.open("hi") as me:
        await me.see("Hello.")
        repo.write(".claude/skills/greet/SKILL.md", document("Greet $0", description="Waves [b]"))
        await me.ask("/greet Ada")
        await me.see("Greeted.")
        assert "Greet Ada" in model.last.text and "- greet: Waves" in model.last.text

        await me.ask("/skills")
        await me.see("Waves [b]")
        await me.press("space")
        await me.see("name-only")
    saved = json.loads(repo.read(".roost/settings.local.json"))
    assert saved["skillOverrides"] == {"greet": "name-only"}
