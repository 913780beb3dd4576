import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from roost.app.config import settings
from roost.app.config.files import BrokenFile, editing_object, read_object
from tests.kit import call, say

ALLOW_BASH = {"permissions": {"allow": ["Bash"]}}


def model_used(roost, *flags):
    roost.perform(flags=flags)
    return roost.model.last.body["model"]


def may_run_commands(roost, *flags):
    return not roost.perform(call("Bash", command="sleep 0"), flags=flags)[0].get("is_error")


def test_each_scope_beats_the_one_below(roost, home, repo, tmp_path, monkeypatch):
    files = [
        (home, ".claude/settings.json"),
        (home, ".roost/settings.json"),
        (repo, ".claude/settings.json"),
        (repo, ".roost/settings.json"),
        (repo, ".claude/settings.local.json"),
        (repo, ".roost/settings.local.json"),
    ]
    for rank, (folder, name) in enumerate(files):
        folder.write(name, {"model": f"model-{rank}"})
        assert model_used(roost) == f"model-{rank}"
    assert model_used(roost, "--setting-sources", "user") == "model-1"
    assert model_used(roost, "--settings", '{"model": "inline"}') == "inline"
    monkeypatch.setattr(
        settings, "MANAGED", home.write("policy/managed-settings.json", {"model": "managed"}).parent
    )
    assert model_used(roost, "--settings", '{"model": "inline"}') == "managed"


def test_objects_merge_and_lists_add_up(roost, home, repo):
    home.write(".claude/settings.json", {"env": {"A": "user", "B": "user"}, **ALLOW_BASH})
    repo.write(".roost/settings.json", {"env": {"B": 2}, "permissions": {"allow": ["Write"]}})
    results = roost.perform(
        call("Bash", command="echo $A $B"), call("Write", file_path="a", content=""), flags=()
    )
    assert [result["content"] for result in results] == ["user 2", "Created a."]


@pytest.mark.parametrize(
    "encode",
    [
        lambda s: s.encode("utf-8-sig"),
        lambda s: s.encode("utf-16"),
        lambda s: s.replace("\n", "\r\n"),
    ],
)
def test_a_file_saved_by_any_editor_reads_the_same(roost, repo, home, encode):
    home.write(".roost/settings.json", "")
    repo.write(".roost/settings.json", encode(json.dumps({"model": "mine"}, indent=2)))
    assert model_used(roost) == "mine"


def test_a_broken_file_stops_print_mode_and_is_left_alone(roost, model, repo):
    broken = '{\n "permissions": {"deny": ["Bash"],}\n}'
    repo.write(".claude/settings.json", broken)
    done = roost.run("-p", "go")
    assert (done.returncode, model.requests) == (1, [])
    assert ".claude/settings.json: line 2" in done.stderr
    assert repo.read(".claude/settings.json") == broken


def test_a_bad_entry_costs_only_itself(roost, model, repo):
    repo.write(
        ".roost/settings.json",
        {
            "effortLevel": "huge",
            "hooks": {"Stopp": []},
            "permissions": {"deny": [7, "Bash(", "Write", "grep"]},
        },
    )
    model.will(say("OK."))
    errors = roost.run("-p", "go").stderr
    for complaint in (
        "bad effortLevel",
        "Did you mean Grep?",
        "bad permissions.deny",
        "'Bash('",
        "no hook event 'Stopp'",
    ):
        assert complaint in errors
    assert "Write" not in model.last.tools


def test_edits_apply_to_the_next_call_and_a_broken_edit_keeps_the_old_rules(roost, repo):
    def after_saving(content):
        def step(_):
            repo.write(".roost/settings.json", content)
            return call("Bash", command="sleep 0")

        return step

    steps = map(after_saving, [ALLOW_BASH, {"permissions": {"deny": ["Bash"]}}, "{broken", {}])
    first, denied, still_denied, removed = (
        result["content"] for result in roost.perform(*steps, flags=())
    )
    assert first == "(no output)"
    assert denied == still_denied and "deny rule Bash from .roost/settings.json" in denied
    assert "needs approval" in removed


def test_an_untrusted_folder_can_restrict_but_not_grant(roost, model, repo):
    roost.distrust()
    repo.write(
        ".claude/settings.json",
        {
            "permissions": {
                "allow": ["Bash", "Edit"],
                "deny": ["Grep"],
                "defaultMode": "acceptEdits",
            },
            "env": {"ANTHROPIC_CUSTOM_HEADERS": "x-from: repo"},
        },
    )
    model.will(call("Write", file_path="a", content=""), say("OK."))
    errors = roost.run("-p", "go").stderr
    assert "Ignoring 2 permissions.allow entries from .claude/settings.json" in errors
    assert "roost trust" in errors
    assert not (repo / "a").exists() and "Grep" not in model.last.tools
    assert "x-from" not in model.last.headers and "git status" not in model.last.text

    assert roost.run("trust").stdout == f"Trusted {repo.path}\n"
    assert may_run_commands(roost)
    assert "git status" in model.last.text


def test_trust_given_to_claude_code_carries_over(roost, repo, home):
    roost.distrust()
    repo.write(".claude/settings.json", ALLOW_BASH)
    home.write(".claude.json", {"projects": {str(repo.path): {"hasTrustDialogAccepted": True}}})
    assert may_run_commands(roost)


def test_trust_and_local_settings_reach_worktrees_but_not_nested_or_pretend_ones(roost, repo, home):
    repo.write(".roost/settings.local.json", ALLOW_BASH)
    repo.git("commit", "--allow-empty", "-m", "First")
    repo.git("worktree", "add", str(home / "real"))
    home.write("pretend/.git", (home / "real/.git").read_text())
    repo.write("nested/.claude/settings.json", ALLOW_BASH)
    repo.git("init", "nested")
    for directory, expected in {
        home / "real": True,
        home / "pretend": False,
        repo / "nested": False,
    }.items():
        roost.directory = directory
        assert may_run_commands(roost) is expected


def test_writers_at_once_lose_nothing_and_readers_never_see_half(tmp_path):
    path = tmp_path / "settings.json"

    def write(number):
        with editing_object(path) as content:
            content[str(number)] = "x" * 5000
        return read_object(path)

    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(write, range(40)))
    assert len(read_object(path)) == 40


def test_an_unreadable_file_is_never_reset(tmp_path):
    (path := tmp_path / "settings.json").write_text("{oops")
    with pytest.raises(BrokenFile, match="line 1"), editing_object(path) as content:
        content["theme"] = "light"
    assert path.read_text() == "{oops"


def test_saving_a_local_setting_only_adds_to_my_ignore_file(machine, repo):
    files = settings.SettingsFiles(machine.launch())
    ignore = repo / ".roost/.gitignore"
    for before in (None, b"# caf\xe9\r\nnotes"):
        if before:
            ignore.write_bytes(before)
        for theme in ("dark", "light"):
            with files.editing("local") as content:
                content["theme"] = theme
        assert ignore.read_bytes() == (before or b".gitignore") + b"\nsettings.local.json\n"
