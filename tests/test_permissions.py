import pytest
from hypothesis import given
from hypothesis import strategies as st

from roost.app.config.paths import Paths
from roost.app.config.settings import RuleText
from roost.app.permissions.effects import Reads, Runs, Writes
from roost.app.permissions.policy import Policy
from roost.app.permissions.rules import parse_rules
from roost.app.permissions.shell import parse
from tests.kit import call, say


def decide(project, tool, subject, mode="default", **rules):
    texts = [
        RuleText(behavior, text, "test") for behavior, listed in rules.items() for text in listed
    ]
    policy = Policy(
        mode, parse_rules(texts)[0], [project], [], [], Paths({"HOME": str(project.parent)})
    )
    if tool == "Bash":
        return policy.decide(tool, Runs(parse(subject), project))
    return policy.decide(
        tool, (Writes if tool in ("Edit", "Write") else Reads).at(project / subject)
    )


@pytest.mark.parametrize(
    ("tool", "subject", "options", "expected"),
    [
        ("Read", "a.txt", {}, "allow"),
        ("Read", ".git/config", {}, "allow"),
        ("Read", "../a.txt", {}, "ask"),
        ("Read", "../project-two/a.txt", {}, "ask"),
        ("Grep", "..", {"allow": ["Read"]}, "allow"),
        ("Grep", ".", {"deny": ["Read"]}, "deny"),
        ("Grep", ".", {"deny": ["Read(.env)"]}, "ask"),
        ("Edit", "a.txt", {}, "ask"),
        ("Edit", "a.txt", {"mode": "acceptEdits"}, "allow"),
        ("Edit", "sub/../../a.txt", {"mode": "acceptEdits"}, "ask"),
        ("Edit", "a.txt", {"mode": "acceptEdits", "ask": ["Edit"]}, "ask"),
        ("Write", "a.txt", {"mode": "acceptEdits", "deny": ["Edit(secret/**)"]}, "ask"),
        ("Write", ".env", {"mode": "acceptEdits", "deny": ["Read(.env)"]}, "ask"),
        ("Write", "a.txt", {"allow": ["Edit"]}, "allow"),
        ("Write", "a.txt", {"allow": ["Edit(src/**)"]}, "ask"),
        ("Write", ".claude/worktrees/w/a.txt", {"mode": "acceptEdits"}, "allow"),
        ("Bash", "ls", {"mode": "acceptEdits"}, "ask"),
        ("Bash", "ls > out; echo $HOME", {"allow": ["Bash(*)"]}, "allow"),
        ("Bash", "ls", {"allow": ["*"]}, "ask"),
        ("Bash", "ls", {"allow": ["Bash"], "deny": ["*"]}, "deny"),
        ("Bash", "ls", {"allow": ["Bash"], "deny": ["Bash(rm *)"]}, "ask"),
        ("Bash", "echo x >> ~/.bashrc", {"allow": ["Bash"]}, "ask"),
        ("Bash", "echo 'unclosed", {"allow": ["Bash"]}, "ask"),
        ("Bash", "echo " + "x" * 10_000, {"allow": ["Bash"]}, "ask"),
        ("Bash", "ro'ost' trust /tmp", {"allow": ["Bash"]}, "ask"),
        ("Bash", "ls  -l 2>&1 | wc >/dev/null", {"allow": ["Bash(ls:*)", "Bash(wc)"]}, "allow"),
        ("Bash", '"$HOME/bin/roost" trust', {"allow": ["Bash"]}, "ask"),
        ("Bash", "$(which roost) daemon stop", {"allow": ["Bash"]}, "ask"),
        ("Bash", "roost -p go --permission-mode acceptEdits", {"allow": ["Bash"]}, "ask"),
        ("Bash", "ls roost/daemon", {"allow": ["Bash"]}, "allow"),
        ("Bash", "lsof", {"allow": ["Bash(ls *)"]}, "ask"),
        ("Bash", "find . -delete", {"allow": ["Bash(find *)"]}, "ask"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_decisions(tmp_path, tool, subject, options, expected):
    assert decide(tmp_path / "project", tool, subject, **options).behavior == expected


@pytest.mark.parametrize(
    "command",
    [
        *("echo a; rm x", "echo a && rm x", "echo a | sh", "echo a & rm x", "echo a\nrm x"),
        *("echo $(rm x)", "echo `rm x`", 'echo "$(rm x)"', "echo <(rm x)", "echo ${x:=$(rm x)}"),
        *("echo a > x", "echo a >/dev/null x > y", "echo < /etc/passwd", "PATH=. echo a"),
        *("echo a\r\nrm x", "echo \\\\\nrm x", "echo a #\nrm x", "(rm x)", "echo() { rm x; }"),
    ],
)
def test_a_rule_for_one_command_lets_nothing_else_ride_along(tmp_path, command):
    assert decide(tmp_path, "Bash", command, allow=["Bash(echo *)"]).behavior == "ask"


@pytest.mark.parametrize(
    "path",
    [
        ".git/hooks/pre-commit",
        ".GIT/config",
        "sub/.vscode/tasks.json",
        ".roost/settings.json",
        ".claude/settings.json",
        ".mcp.json",
        "a/.envrc",
        "../.config/git/config",
        "../.roost/state.json",
    ],
)
def test_protected_paths_ask_whatever_is_allowed(tmp_path, path):
    verdict = decide(tmp_path / "project", "Write", path, "acceptEdits", allow=["Write", "Edit"])
    assert verdict.behavior == "ask"
    assert "protected" in verdict.reason


def test_a_link_is_judged_by_both_its_ends(repo, home):
    (repo / "out").symlink_to(home.path)
    (repo / "hooks").symlink_to(".git/hooks")
    (repo / "inner").symlink_to("a.txt")
    (home / "way-in").symlink_to(repo / "a.txt")
    (home / "alias").symlink_to(repo.path)

    def behavior(tool, path):
        return decide(repo.path, tool, path, "acceptEdits").behavior

    assert behavior("Read", "out/secret") == behavior("Write", "out/new/file") == "ask"
    assert behavior("Write", "hooks/pre-commit") == behavior("Write", "../way-in") == "ask"
    assert behavior("Read", "out/../secret") == "ask"
    assert behavior("Write", "inner") == behavior("Write", "../alias/a.txt") == "allow"


WORDS = st.sampled_from(
    [
        "git",
        "npm",
        "test",
        "run",
        "python",
        "-c",
        "'a  b'",
        '"(x)"',
        "[a]",
        "?",
        "é",
        "&&",
        "|",
        "x:*",
    ]
)


@given(st.lists(WORDS, min_size=1, max_size=6).map(" ".join))
def test_an_offered_rule_always_allows_its_own_command(command):
    project = Paths({"HOME": "/nowhere"}).home
    if offer := decide(project, "Bash", command).offer:
        assert decide(project, "Bash", command, allow=offer.rules).behavior == "allow"


def test_an_interpreter_is_never_offered_a_wildcard(tmp_path):
    assert decide(tmp_path, "Bash", "python3 a.py").offer.rules == ("Bash(python3 a.py)",)
    assert decide(tmp_path, "Bash", "uv run pytest").offer.rules == ("Bash(uv run pytest)",)
    assert decide(tmp_path, "Bash", "rm *.o").offer is None


def test_print_mode_denies_what_would_ask_and_reports_it(roost, model, repo):
    model.will(call("Write", file_path="a", content="x"), say("Could not."))
    result = roost.result()
    assert not (repo / "a").exists()
    assert result["result"] == "Could not."
    assert [denial["tool_input"] for denial in result["permission_denials"]] == [
        {"file_path": "a", "content": "x"}
    ]


@pytest.mark.parametrize("flags", [("--disallowedTools", "Bash"), ("--tools", "Read,Grep")])
def test_a_tool_that_is_taken_away_is_neither_offered_nor_run(roost, model, repo, flags):
    (result,) = roost.perform(
        call("Bash", command="touch ran"), flags=("--allowedTools", "Bash", *flags)
    )
    assert result["is_error"] and not (repo / "ran").exists()
    assert "Bash" not in model.last.tools and "Read" in model.last.tools


def test_glob_cannot_leave_the_project_through_its_pattern(roost, home):
    home.write("secret.txt", "")
    patterns = ["../*.txt", f"{home.path}/*.txt", "{..,x}/*.txt", "*/../../*.txt"]
    results = roost.perform(*(call("Glob", pattern=pattern) for pattern in patterns), flags=())
    assert "secret" not in str(results)
