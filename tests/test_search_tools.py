import os

import pytest

from roost.app.tools.isolated import runner
from tests.kit import call, needs, reply, use
from tests.kit.systems import ODD_NAME


@pytest.fixture(params=["ripgrep", "built in"])
def grep(request, roost, repo):
    """Both engines must give the same answers."""
    if request.param == "ripgrep":
        needs("rg")
    else:
        roost.env["PATH"] = "/nowhere"
    repo.write("a.py", "import os\n\ndef Alpha():\n    return os.sep\n\n\n\nalpha = os\n")
    repo.write("src/b.ts", "const alpha = 1\r\n")
    repo.write(".hidden", "alpha\n")
    repo.write(".gitignore", "build/\n")
    repo.write("build/c.py", "alpha\n")
    repo.write("binary", b"alpha\0")

    def search(*queries):
        results = roost.perform(reply(*(use("Grep", **query) for query in queries)))
        return ["error: " * result.get("is_error", False) + result["content"] for result in results]

    return search


def test_grep_chooses_files(grep):
    assert grep(
        {"pattern": "alpha"},
        {"pattern": "alpha", "glob": "*.{ts,tsx}"},
        {"pattern": "alpha", "glob": "src/*.ts"},
        {"pattern": "alpha", "type": "py"},
        {"pattern": "alpha", "path": "build/c.py"},
        {"pattern": "--absent"},
        {"pattern": "alpha", "glob": "**/*"},
    ) == [
        ".hidden\na.py\nsrc/b.ts",
        "src/b.ts",
        "src/b.ts",
        "a.py",
        "build/c.py",
        "No matches.",
        ".hidden\na.py\nsrc/b.ts",
    ]


def test_grep_shows_content(grep):
    content = {"output_mode": "content", "path": "a.py"}
    assert grep(
        content | {"pattern": "alpha", "-i": True, "-A": 1},
        content | {"pattern": r"os\.\w+", "-o": True, "-n": False},
        content | {"pattern": r"\):.*?return", "multiline": True},
        content | {"pattern": "= 1$", "path": "src"},
    ) == [
        "a.py:3:def Alpha():\na.py:4-    return os.sep\n--\na.py:8:alpha = os",
        "a.py:os.sep",
        "a.py:3:def Alpha():\na.py:4:    return os.sep",
        "src/b.ts:1:const alpha = 1",
    ]


def test_grep_pages_and_counts(grep):
    counted, past = grep(
        {"pattern": "alpha", "-i": True, "output_mode": "count", "offset": 1, "head_limit": 1},
        {"pattern": "alpha", "offset": 50},
    )
    assert counted == "a.py:2\n\n1 more. Continue with offset 2. Total: 4 matches in 3 files."
    assert past.startswith("No entries at this offset")


def test_a_bad_search_is_an_error_rather_than_no_matches(grep):
    pattern, kind, path = grep(
        {"pattern": "a("}, {"pattern": "a", "type": "nonsense"}, {"pattern": "a", "path": "nope"}
    )
    assert pattern.startswith("error: ") and "regex parse error" in pattern
    assert kind.startswith("error: ") and "nonsense" in kind
    assert path.startswith("error: ") and "nope" in path


def test_a_runaway_pattern_is_stopped(roost, repo, monkeypatch):
    monkeypatch.setattr(runner, "TIME_LIMIT", 1)
    roost.env["PATH"] = "/nowhere"
    repo.write("a.txt", "a" * 60 + "!")
    assert "Stopped after 1 s" in roost.use("Grep", pattern="(a+)+$")


def test_glob_lists_newest_first_with_hidden_and_ignored_files(roost, repo):
    repo.write(".gitignore", "build/\n")
    for age, name in enumerate(["top.py", "build/deep/a.py", ".hidden/b.pyi", "src/c.txt"]):
        os.utime(repo.write(name, ""), (1000 - age, 1000 - age))
    steps = (
        call("Glob", pattern="**/*.{py,pyi}"),
        call("Glob", pattern="*.py"),
        call("Glob", pattern="*/*", path="build"),
    )
    assert [result["content"] for result in roost.perform(*steps)] == [
        "top.py\nbuild/deep/a.py\n.hidden/b.pyi",
        "top.py",
        "build/deep/a.py",
    ]


def test_glob_stops_at_a_hundred_and_survives_odd_names(roost, repo):
    for number in range(120):
        repo.write(f"many/{number}", "")
    repo.write(f"many/{ODD_NAME}", "")
    found = roost.use("Glob", pattern="many/*")
    assert found.count("many/") == 100 and "newest 100 of 121" in found
