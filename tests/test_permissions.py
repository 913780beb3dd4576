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
