"""Rules for files, hosts and named tools, and what is said about bad ones."""

import pytest

from roost.app.config.settings import RuleText
from roost.app.permissions.policy import Ruling
from roost.app.permissions.rules import doubts_about, parse_rules


@pytest.mark.parametrize(
    ("tool", "subject", "options", "expected"),
    [
        ("Read", ".git/config", {}, "allow"),
        ("Read", "../project-two/a.txt", {}, "ask"),
        ("Read", "../outside/secret", {"add_dirs": ("../outside",)}, "allow"),
        ("Read", "../home/.ssh/id", {"allow": ["Read"], "deny": ["Read(~/.ssh)"]}, "deny"),
        ("Read", "sub/.ENV.local", {"deny": ["Read(.env*)"]}, "deny"),
        ("Read", "CAFE\u0301/menu", {"deny": ["Read(caf\u00e9/**)"]}, "deny"),
        ("Read", "/System/Volumes/Data/srv/key", {"deny": ["Read(//srv/key)"]}, "deny"),
        ("Bash", "RM a.txt", {"allow": ["Bash"], "deny": ["Bash(rm *)"]}, "deny"),
        ("Bash", "RM -r ../HOME", {"allow": ["Bash"]}, "ask"),
        ("Read", "../outside/secret", {"deny": ["Read(../outside/**)"]}, "deny"),
        ("Read", "../outside/secret", {"deny": ["Read(sub/way-out.txt)"]}, "deny"),
        ("Read", "sub/way-out.txt", {"allow": ["Read(sub/**)"]}, "ask"),
        ("Read", "a.txt", {"deny": ["Read([)", "Read(\\)", "Read(!a.txt)"]}, "allow"),
        ("Grep", "..", {"allow": ["Read"]}, "allow"),
        ("Grep", ".", {"deny": ["Read"]}, "deny"),
        ("Grep", ".", {"deny": ["Read(.env)"]}, "allow"),
        ("Grep", "sub", {"deny": ["Read(sub/)"]}, "deny"),
        ("NotebookEdit", "a.ipynb", {"allow": ["Edit"], "deny": ["Read(*.ipynb)"]}, "deny"),
        ("Write", "sub/a.md", {"allow": ["Edit(*.md)"]}, "allow"),
        ("Write", "a.txt", {"allow": ["Write"]}, "allow"),
        ("Write", ".claude/worktrees/w/a.txt", {"mode": "acceptEdits"}, "allow"),
        ("Write", ".git/x", {"mode": "auto"}, "classify"),
        ("Monitor", "rm a.txt", {"allow": ["Monitor"], "deny": ["Bash(rm *)"]}, "deny"),
        ("WebFetch", "https://A.Test./x", {"allow": ["WebFetch(domain:a.test)"]}, "allow"),
        ("WebFetch", "https://a.test@b.test", {"allow": ["WebFetch(domain:a.test)"]}, "ask"),
        ("WebFetch", "https://x.y.a.test", {"allow": ["WebFetch(domain:*.a.test)"]}, "allow"),
        ("WebFetch", "https://a.test", {"allow": ["WebFetch(domain:*.a.test)"]}, "ask"),
        ("WebFetch", "https://a.evil.test", {"allow": ["WebFetch(domain:a.*)"]}, "ask"),
        ("WebFetch", "https://docs.python.org/3", {}, "allow"),
        ("WebFetch", "https://docs.python.org/3", {"deny": ["WebFetch(domain:*)"]}, "deny"),
        ("Skill", "review 12", {"allow": ["Skill(review *)"]}, "allow"),
        ("Skill", "review 12", {"allow": ["Skill(review)"]}, "ask"),
        ("Agent", "Explore", {"deny": ["Task(Explore)"]}, "deny"),
        ("Agent", "Explore", {"mode": "auto", "allow": ["Agent"]}, "classify"),
        ("mcp__a__get_x", "", {"allow": ["mcp__a__get_*"]}, "allow"),
        ("Write", "a.txt", {"ruling": Ruling("allow", "")}, "allow"),
        ("Write", "a.txt", {"ruling": Ruling("allow", ""), "mode": "plan"}, "ask"),
        ("Write", ".envrc", {"ruling": Ruling("allow", "")}, "ask"),
        ("Write", "a.txt", {"ruling": Ruling("allow", ""), "deny": ["Edit(a.txt)"]}, "deny"),
        ("Read", "a.txt", {"ruling": Ruling("ask", ""), "mode": "bypassPermissions"}, "ask"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_decisions(shared, tool, subject, options, expected):
    assert shared.decide(tool, subject, **options).behavior == expected


@pytest.mark.parametrize(
    "path",
    [
        *(".git/hooks/pre-commit", ".GIT/config", "sub/.vscode/tasks.json", ".mcp.json"),
        *(".roost/settings.json", ".claude/settings.json", "a/.envrc", "../.config/git/config"),
        "../home/.roost/state.json",
    ],
)
def test_protected_paths_ask_whatever_is_allowed(shared, path):
    verdict = shared.decide("Write", path, mode="acceptEdits", allow=["Write", "Edit"])
    assert verdict.behavior == "ask" and "protected" in verdict.reason


def test_a_link_is_judged_by_both_its_ends(ground):
    (ground.project / "out").symlink_to(ground.home)
    (ground.project / "hooks").symlink_to(".git/hooks")
    (ground.project / "inner").symlink_to("a.txt")
    (ground.home / "way-in").symlink_to(ground.project / "a.txt")
    (ground.home / "alias").symlink_to(ground.project)

    def behavior(tool, path):
        return ground.decide(tool, path, mode="acceptEdits").behavior

    assert behavior("Read", "out/secret") == behavior("Write", "out/new/file") == "ask"
    assert behavior("Write", "hooks/pre-commit") == behavior("Write", "../home/way-in") == "ask"
    assert behavior("Read", "out/../secret") == "ask"
    assert behavior("Write", "inner") == behavior("Write", "../home/alias/a.txt") == "allow"


@pytest.mark.parametrize(
    ("behavior", "text", "said"),
    [
        ("deny", "Bash(rm", "Write Tool or Tool(specifier)"),
        ("allow", "mcp__*", "An allow rule names one tool"),
        ("deny", "Bash(command:rm *)", "Leave out 'command:'"),
        ("deny", "Write(docs/**)", "Write Edit(docs/**)"),
        ("allow", "WebFetch(a.test)", "Write WebFetch(domain:example.com)"),
        ("allow", "WebSearch(cats)", "takes no specifier"),
        ("deny", "bash", "Did you mean Bash?"),
        ("deny", "Teleport", "No tool is named"),
        ("allow", "Edit(src/**)", "the ask rule Edit from that file comes first"),
    ],
)
def test_a_rule_that_cannot_work_is_reported_with_its_file(behavior, text, said):
    texts = [RuleText(behavior, text, "this file"), RuleText("ask", "Edit", "that file")]
    rules, warnings = parse_rules(texts)
    (warning,) = (*warnings, *doubts_about(rules, ["Bash"]))
    assert said in warning and "this file" in warning
