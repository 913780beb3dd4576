"""Files as people really save them give the same result as clean ones, or say why not."""

import json
import os

import pytest

from roost.app.client.preferences import Preferences
from roost.app.client.saving import save_setting
from roost.app.config.files import BrokenFile, read_object
from roost.app.config.launch import Flags, Launch
from roost.keymaps.actions import BINDINGS, key_for
from tests.kit import call, reply, say, use
from tests.kit.extensions import document, system_of
from tests.kit.folder import Folder
from tests.kit.mcp import mcp_command

WAYS = {
    "clean": str.encode,
    "notepad": lambda text: text.rstrip().replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}
NOT_UTF8 = os.fsdecode(b"caf\xe9")


def pretty(value, indent=2):
    return json.dumps(value, indent=indent, ensure_ascii=False) + "\n"


def launch_in(folder):
    return Launch.of(folder.path, {"HOME": str(folder.path)}, Flags(), interactive=True)


@pytest.mark.parametrize("way", ["notepad", "powershell"])
def test_all_that_a_session_loads_reads_the_same_from_any_editor(roost, model, repo, home, way):
    files = {
        ".claude/settings.json": pretty({"model": "mine", "outputStyle": "Thé"}),
        ".claude/output-styles/tea.md": document("Style à\nmoi", name="Thé"),
        ".claude/skills/menu/SKILL.md": document("Body", description="Crème brûlée"),
        ".claude/commands/say.md": document("Dis\n$ARGUMENTS", description="Parle"),
        ".claude/agents/chef.md": document("Cook", name="chef", description="Sauté"),
        ".claude/rules/one.md": "Règle\nune\n",
        "CLAUDE.md": "Voir\n@mes\\ notes/été.md\n",
        "mes notes/été.md": "Importé\n",
        ".mcp.json": pretty({"mcpServers": {"box": {"command": "café"}}}),
        "kit/.claude-plugin/plugin.json": pretty({"name": "kit"}),
        "kit/commands/go.md": document("Va", description="Allée"),
        "piped": "Première\nligne\n",
    }
    for name, text in files.items():
        repo.write(name, WAYS[way](text))
    model.will(say("OK."))
    with (repo / "piped").open("rb") as piped:
        process = roost.start("-p", "/say bonjour", "--plugin-dir", "kit", stdin=piped)
    output, errors = process.communicate()
    assert output == "OK.\n", errors
    told = system_of(model.last) + model.last.text + pretty(model.last.body["tools"])
    assert model.last.body["model"] == "mine" and not {"\r", "\ufeff"} & set(told)
    expected = "Style à\nmoi|Crème brûlée|Dis\nbonjour|Sauté|Règle\nune|Importé|Allée"
    assert [words for words in expected.split("|") if words not in told] == []
    assert "Première\nligne" in told and "café" in mcp_command(roost, "get", "box")


@pytest.mark.parametrize("way", WAYS)
def test_keys_and_themes_read_the_same_and_saving_keeps_a_files_style_and_link(tmp_path, way):
    home, save = Folder(tmp_path), WAYS[way]
    keys = {"bindings": [{"context": "Chat", "bindings": {"ctrl+q": "chat:stash"}}]}
    home.write(".claude/keybindings.json", save(pretty(keys)))
    home.write(".roost/themes/été.json", save(pretty({"overrides": {"claude": "#123456"}})))
    real = home.write("my dotfiles/roost.json", save(pretty({"model": "é"}, "\t")))
    (home / ".roost/settings.json").symlink_to(real)

    save_setting(launch_in(home), "theme", "custom:été")
    preferences = Preferences(launch_in(home))
    key = key_for("chat:stash")
    BINDINGS.customise([])

    assert (key, preferences.palette.accent) == ("ctrl+q", "#123456")
    assert preferences.take_warnings() == [] and (home / ".roost/settings.json").is_symlink()
    assert real.read_bytes().startswith(save(pretty({"model": "é", "theme": "custom:été"}, "\t")))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n// mine\n"a": 1}', "line 2, column 1: JSON allows no comments"),
        ('{"a": [1,\n]}', "comma before"),
        ('{\n"a": "café"}'.encode("cp1252"), "line 2 is not valid UTF-8"),
    ],
)
def test_json_that_cannot_be_read_says_why(tmp_path, content, cause):
    with pytest.raises(BrokenFile, match=cause):
        read_object(Folder(tmp_path).write("a.json", content))


def test_what_cannot_be_loaded_is_named_and_costs_only_itself(roost, model, repo, home):
    repo.write("CLAUDE.md", "Keep\ncafé".encode("cp1252"))
    repo.write(".claude/skills/old/SKILL.md", "---\rdescription: From an old Mac\r---\rBody")
    repo.write(".roost/settings.json", {"env": {"A=B": "c", "D": "\0"}, "model": "cut\ud83d"})
    os.mkfifo(repo / "CLAUDE.local.md")
    (repo / "AGENTS.md").symlink_to("moved.md")
    (repo / ".claude/settings.json").symlink_to("moved.json")
    model.will(say("OK."))
    done = roost.run("-p", "go", stdin="thé", encoding="cp1252")
    for cause in (
        "stdin: line 1 is not valid UTF-8",
        "CLAUDE.md: line 2 is not valid UTF-8",
        "CLAUDE.local.md is not a regular file",
        "AGENTS.md links to moved.md, which does not exist",
        "settings.json links to moved.json",
        "skipped a bad env entry",
    ):
        assert cause in done.stderr
    assert "Keep\ncaf\ufffd" in model.last.text and "old: From an old Mac" in model.last.text
    assert (done.stdout, model.last.body["model"]) == ("OK.\n", "cut\ufffd")


def test_a_name_that_is_not_utf8_breaks_nothing(roost, model, repo):
    try:
        repo.write(f"{NOT_UTF8}.txt", "needle\n")
    except OSError:
        pytest.skip("This file system refuses such names.")
    repo.write(f".claude/skills/{NOT_UTF8}/SKILL.md", "Body")
    (repo / "CLAUDE.md").symlink_to(f"{NOT_UTF8}.txt")
    calls = (use("Read", file_path=name) for name in ("CLAUDE.md", "caf\ufffd.txt"))
    model.will(reply(*calls, use("Grep", pattern="needle")), say("OK."))
    assert "caf\ufffd/SKILL.md: its name is not valid UTF-8" in roost.run("-p", "go").stderr
    linked, named, found = (result["content"] for result in model.last.results)
    assert linked == "1\tneedle" and "not valid UTF-8" in named and "caf\ufffd.txt" in found


@pytest.mark.parametrize("way", WAYS)
def test_write_keeps_a_files_encoding_and_line_endings(roost, repo, way):
    path = repo.write("a b.txt", WAYS[way]("café\nold\n"))
    new = "thé\nnew" + "\n" * (way != "notepad")
    roost.perform(
        call("Read", file_path="a b.txt"), call("Write", file_path="a b.txt", content=new)
    )
    assert path.read_bytes() == WAYS[way](new)


def test_a_linked_home_and_linked_dotfiles_work_like_plain_ones(roost, model, home, tmp_path):
    (link := tmp_path / "Zoé Martin").symlink_to(home.path)
    roost.env["HOME"], roost.directory = str(link), link / "project"
    rules = {"allow": ["Edit(~/notes/**)", f"Edit(/{link}/plans/**)"], "deny": ["Read(~/secret)"]}
    home.write("dotfiles/claude/settings.json", {"permissions": rules})
    notes = f"projects/{roost.paths.sessions_of(roost.repo.path).name}/memory/more.md"
    home.write(f"dotfiles/claude/{notes}", "More")
    home.write("dotfiles/tone.md", "Be brief.")
    home.write("secret", "x")
    (home / ".claude").symlink_to("dotfiles/claude")
    (home / ".claude/CLAUDE.md").symlink_to(home.write("dotfiles/agents.md", "See @tone.md"))
    results = roost.perform(
        call("Read", file_path=f"{link}/.claude/{notes}"),
        call("Write", file_path=f"{link}/notes/a", content=""),
        call("Write", file_path="~/plans/a", content=""),
        call("Write", file_path=f"{link}/project/a", content=""),
        call("Read", file_path=f"{link}/secret"),
        call("Write", file_path="~/dotfiles/claude/agents/new.md", content=""),
        flags=("--permission-mode", "acceptEdits", "--add-dir", f"{link}/dotfiles"),
        as_program=True,
    )
    assert [result.get("is_error", False) for result in results] == [False] * 4 + [True] * 2
    assert "deny rule" in results[4]["content"] and "needs approval" in results[5]["content"]
    assert "Be brief." in model.last.text


def test_a_locale_that_is_not_utf8_finds_the_same_files(roost, model, repo):
    roost.env |= {"LC_ALL": "C", "PYTHONUTF8": "0"}
    roost.directory = repo.write("été/thé.txt", "日本語").parent
    repo.write("été/réglages.json", {"model": "mine"})
    model.will(call("Read", file_path="thé.txt"), say("Voilà ✓"))
    assert roost.run("-p", "lis thé.txt", "--settings", "réglages.json").stdout == "Voilà ✓\n"
    assert "lis thé.txt" in model.last.text and model.last.results[0]["content"] == "1\t日本語"


def test_a_flag_can_name_a_pipe(roost, model):
    model.will(say("OK."))
    roost.run("-p", "go", "--settings", "/dev/stdin", stdin='{"model": "mine"}')
    assert model.last.body["model"] == "mine"
