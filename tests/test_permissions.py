import pytest

from tests.kit import call, say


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


def test_a_search_leaves_out_the_files_that_may_not_be_read(roost, repo):
    for name in ("a.txt", "sub/.env", "private/b.txt"):
        repo.write(name, "KEY=1\nmore\n")
    results = roost.perform(
        *(call("Grep", pattern="KEY", output_mode=mode) for mode in ("content", "count")),
        call("Grep", pattern="KEY"),
        call("Glob", pattern="**/*"),
        flags=("--disallowedTools", "Read(.env)", "Read(private/**)"),
    )
    for result in results:
        assert "a.txt" in result["content"]
        assert ".env" not in result["content"] and "b.txt" not in result["content"]


def test_check_names_the_rule_and_the_file_that_decided(machine, repo, home):
    repo.write(".claude/settings.json", {"permissions": {"deny": ["Bash(git push *)", "Bash("]}})
    denied = machine.run("permissions", "check", "Bash", "ls && git push -f")
    assert (denied.returncode, denied.stdout) == (
        4,
        "deny: Blocked by the deny rule Bash(git push *) from .claude/settings.json.\n",
    )
    assert ".claude/settings.json: skipped the rule 'Bash('" in denied.stderr

    extra = home.write("team/settings.json", {"permissions": {"allow": ["Edit(/notes/**)"]}})
    allowed = machine.run(
        "permissions", "check", "Edit", "~/team/notes/a", "--settings", str(extra)
    )
    assert allowed.returncode == 0 and "Edit(/notes/**) from --settings" in allowed.stdout


def test_a_switch_keeps_cloud_credentials_from_commands(roost):
    roost.env |= {
        "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB": "1",
        "AWS_SECRET_ACCESS_KEY": "s",
        "MINE": "m",
    }
    assert roost.use("Bash", command='echo "[$AWS_SECRET_ACCESS_KEY] [$MINE]"') == "[] [m]"
