import os
from pathlib import Path

import pytest

from roost.app.config.errors import RoostError
from roost.app.config.trust import TRUSTED, record_decision
from roost.app.engine.log import Log
from roost.app.engine.rewind.trail import Trail
from roost.app.protocol import requests as q
from roost.app.protocol.records import Prompted
from roost.app.protocol.topics.checkpoints import (
    FileKept,
    ListCheckpoints,
    PlanUndo,
    RestoreFiles,
    Rewind,
)
from roost.app.protocol.topics.fleet import Rename
from tests.kit import call, eventually, reply, say, use

FREELY = ("--allowedTools", "Bash,Edit")


def write(name, content):
    return reply(use("Read", file_path=name), use("Write", file_path=name, content=content))


def test_a_rewind_cuts_the_conversation_and_keeps_the_name_model_and_cost(talk, model):
    me = talk()
    me.ask("one")
    me.ask("two")
    me.do(q.Configure, model="sonnet")
    me.do(Rename, "my work")
    me.ask("three")
    cost = me.driver.session.status().cost
    assert me.do(Rewind, me.prompt("two")) == "two"
    assert me.driver.session.status().cost >= cost
    me.ask("instead")
    assert "\none\n" in model.last.text and "two" not in model.last.text.rpartition("\none\n")[2]
    assert "sonnet" in model.last.body["model"]
    me.close()

    me = talk("-r", "my work")
    assert [point.excerpt for point in me.do(ListCheckpoints).prompts] == ["one", "instead"]
    me.do(Rewind, me.prompt("one"))
    me.ask("afresh")
    assert len(model.last.body["messages"]) == 1
    assert len(me.records("prompt.sent")) == 5, "The log keeps every branch."


def test_a_prompt_that_was_queued_is_not_sent_again_by_rewinding_to_it(talk, model):
    me = talk()
    model.will(held := reply(use("Glob", pattern="*"), hold_at="tool_use"), say("Both done."))
    me.do(q.Submit, "first")
    eventually(held.is_held.is_set)
    me.do(q.Submit, "second")
    with pytest.raises(RoostError, match="at work"):
        me.do(Rewind, me.prompt("first"))
    held.release()
    me.wait()
    me.do(Rewind, me.prompt("second"))
    me.ask("third")
    assert "second" not in model.last.text and len(model.last.results) == 1


def test_in_a_shared_checkout_only_the_sessions_own_edits_are_undone(talk, repo):
    repo.commit(
        ours="old\n", both="old\n", theirs="old\n", built="old\n", **{".gitignore": "*.env"}
    )
    repo.write("a.env", "KEY=1\r\n")
    me = talk(*FREELY)
    edits = (write(name, "new\n") for name in ("ours", "both", "a.env", "made"))
    me.ask("work", *edits, call("Bash", command="echo new > built"))
    eventually(lambda: len(me.records("checkpoint.tree")) == 2)
    for name in ("both", "theirs", "added"):
        repo.write(name, "mine\n")
    me.close()

    me = talk("-c")
    assert me.plan("work") == {
        "ours": "restore",
        "a.env": "restore",
        "made": "delete",
        "both": "restore?",
        "built": "restore?",
    }
    me.restore("work")
    assert (repo / "a.env").read_bytes() == b"KEY=1\r\n" and not (repo / "made").exists()
    assert [repo.read(name) for name in ("ours", "both", "built")] == ["old\n", "mine\n", "new\n"]

    undone = me.restore("work", "both", "built")
    assert (repo.read("both"), repo.read("built")) == ("old\n", "old\n")
    assert Path(undone.backup, "both").read_text() == "mine\n"
    assert repo.read("theirs") == repo.read("added") == "mine\n"
    assert repo.git("stash", "list") == repo.git("diff", "--cached") == ""


def test_in_its_own_worktree_what_commands_did_is_undone_too(talk, repo):
    repo.commit(gone="old\n", moved="old\n", both="old\n", **{".gitignore": "secret\n"})
    me = talk("-w", "job", *FREELY)
    me.ask("look")
    (tree,) = (repo / ".roost/worktrees").glob("job")
    (tree / "secret").write_text("only copy")
    me.ask("keep this", call("Bash", command="echo 1 > kept"))
    script = "rm gone; mv moved there; echo new > both; echo 2 > kept; : > .gitignore"
    me.ask("work", call("Bash", command=f"{script}; truncate -s 11M big"), write("secret", "new"))
    eventually(lambda: len(me.records("checkpoint.tree")) == 4)
    (tree / "both").write_text("mine\n")
    (tree / "added").write_text("mine\n")

    assert me.plan("work") == {
        "gone": "recreate",
        "moved": "recreate",
        "there": "delete",
        "kept": "restore",
        ".gitignore": "restore",
        "both": "restore?",
        "secret": "restore",
        "big": "skip",
    }
    me.restore("work")
    found = {path.name: path.read_text() for path in tree.glob("[!.]*") if path.name != "big"}
    assert found == {
        "gone": "old\n",
        "moved": "old\n",
        "kept": "1\n",
        "both": "mine\n",
        "added": "mine\n",
        "secret": "only copy",
    }
    assert me.plan("keep this")["kept"] == "delete", "A restore is the session's own change."


def test_a_file_that_a_command_changed_before_an_edit_can_go_all_the_way_back(talk, repo):
    repo.commit(mixed="old\n", **{"gone/inner": "old\n"})
    for name in ("key", "script"):
        repo.write(name, "old\n")
        (repo / name).chmod(0o700)
    me = talk(*FREELY)
    first = call("Bash", command="echo half > mixed; echo new > key; rm -r gone")
    edits = (write(name, "new\n") for name in ("mixed", "script"))
    me.ask("work", first, *edits, call("Bash", command="rm script"))
    eventually(lambda: len(me.records("checkpoint.tree")) == 2)
    repo.write("gone", "mine\n")

    offers = me.do(PlanUndo, me.prompt("work")).files
    assert [bool(undo.doubt) for undo in offers if undo.path.endswith("mixed")] == [False, True]
    undone = me.restore("work", "mixed", "key", "script", "inner")
    assert [repo.read(name) for name in ("mixed", "key", "script")] == ["old\n"] * 3
    assert {(repo / name).stat().st_mode & 0o777 for name in ("key", "script")} == {0o700}
    assert repo.read("gone") == "mine\n"
    assert undone.skipped == ((str(repo / "gone/inner"), "a file is where its folder was"),)


def test_links_and_files_changed_while_i_choose_are_left_alone(talk, roost, home):
    roost.directory = folder = home.path / "plain"
    folder.mkdir()
    me = talk(*FREELY)
    me.ask("work", *(write(name, "new\n") for name in ("soft", "hard", "late", "fine")))
    (home / "target").write_text("new\n")
    (folder / "soft").unlink()
    (folder / "soft").symlink_to(home / "target")
    os.link(folder / "hard", home / "twin")

    plan = me.do(PlanUndo, me.prompt("work"))
    (folder / "late").write_text("mine\n")
    undone = me.do(RestoreFiles, me.prompt("work"), plan.files)
    assert [Path(path).name for path, _ in undone.skipped] == ["hard", "late", "soft"]
    assert sorted(path.name for path in folder.iterdir()) == ["hard", "late", "soft"]
    me.ask("go on")
    assert f"put these files back as they were earlier in this session: {folder}/fine" in (
        roost.model.last.text
    )


async def test_i_rewind_from_the_keyboard_and_past_a_clear(talk, roost, repo):
    repo.commit(ours="old\n", both="old\n")
    earlier = talk(*FREELY)
    earlier.ask("look around")
    earlier.ask("change them", write("ours", "new\n"), write("both", "new\n"))
    earlier.close()
    repo.write("both", "mine\n")

    async with roost.open("-c") as me:
        await me.ask("/clear")
        await me.see("This is a new conversation")
        await me.press("escape", "escape")
        await me.see("❯ Go back to the conversation from before /clear")
        await me.press("enter")
        await me.see("Answer to change them")
        await me.press("escape", "escape")
        await me.see("❯ change them")
        await me.press("enter")
        await me.answer("both: changed since this session wrote it", "1")
        await me.answer("[ ] Restore both", "2")
        await me.see("Restored 1 file.", "Answer to look around")
        assert "Answer to change them" not in me.screen and me.prompt.text == "change them"

        await me.press("ctrl+s", "escape", "escape")
        await me.see("❯ look around")
        await me.press("up", "enter")
        await me.see("This is the copy", "Answer to change them")
        await me.press("ctrl+s")
        assert me.prompt.text == "change them", "The stash comes along."
    assert (repo.read("ours"), repo.read("both")) == ("old\n", "mine\n")
    assert len(roost.logs) == 2, "The empty conversation left nothing behind."


def test_a_home_folder_that_is_a_repository_is_never_snapshotted(talk, roost, home):
    home.git("init", "--quiet")
    home.write("notes/a", "old\n")
    record_decision(roost.paths, home.path, TRUSTED, True)
    roost.directory = home / "notes"
    me = talk(*FREELY)
    me.ask("work", write("a", "new\n"))
    assert me.plan("work") == {"a": "restore"} and home.git("count-objects").startswith("0 ")


def test_a_subagents_edits_are_undone_with_its_parents(talk, repo):
    me = talk(*FREELY)
    task = call("Agent", description="Write", prompt="Write it", run_in_background=False)
    me.ask("work", task, write("made", "new\n"), say("Written."))
    assert me.plan("work") == {"made": "delete"}


def test_only_the_last_hundred_prompts_and_their_changes_can_be_gone_back_to(tmp_path):
    log = Log(tmp_path / "session.jsonl", create=True)
    for number in range(130):
        log.append(Prompted(f"prompt {number}"))
        log.append(FileKept("a.txt", f"before {number}"))
        log.append(FileKept("a.txt", f"after {number}", is_after=True))
    trail = Trail(log.newest_first())
    log.close()
    assert [prompt.text for prompt in trail.prompts] == [f"prompt {n}" for n in range(30, 130)]
    assert [(step.start.content, step.end.content) for step in trail.steps] == [
        (f"before {n}", f"after {n}") for n in range(30, 130)
    ]
