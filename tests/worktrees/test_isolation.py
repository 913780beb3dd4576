from pathlib import Path

import pytest

from roost.app.engine.features.worktrees.fence import keep_inside
from roost.app.permissions.effects import Runs
from roost.app.permissions.shell import parse
from roost.app.protocol.topics.worktrees import WorktreeEntered
from roost.app.tools.errors import ToolError
from tests.kit import call, say
from tests.kit.folder import Folder
from tests.kit.service import watching
from tests.kit.systems import SED_IN_PLACE

REFUSED = {
    "cd {main} && make": "would run in {main}. Use {tree} instead",
    "cd ../../..; make": "would run in {main}",
    "(cd ~/project/src && ls)": "Use {tree}/src instead",
    "cd door && make": "would run in {main}",
    "bash -c 'cd {main}; make'": "would run in",
    "make -C {main} install": "would run in",
    "env --chdir={main} make": "would run in",
    "git -C {main} commit -am x": "would aim git at {main}",
    "git -C .. -C ../.. reset --hard": "would aim git at",
    "git --git-dir={main}/.git checkout main": "Run git from the worktree",
    "git --work-tree {main} checkout .": "would aim git at",
    "git -c core.worktree={main} clean -f": "would aim git at",
    "GIT_DIR='{main}/.git' git reset --hard": "would aim git at",
    "export GIT_WORK_TREE=~/project; git checkout .": "would aim git at",
    "timeout 5 env GIT_DIR={main}/.git git gc": "would aim git at",
    "echo x > {main}/app.py": "would write to {main}/app.py. Use {tree}/app.py instead",
    f"{SED_IN_PLACE} s/a/b/ door/app.py": "would write to {main}/app.py",
    "cp app.py ../other/": "would write to",
    "rm {main}/*.py": "would write to",
    'D={main}; rm "$D/app.py"': "cannot tell what this would write to",
    'cd "$(cat where)" && make': "cannot tell what this would run in",
    'git -C "$DIR" status': "cannot tell what this would aim git at",
    'GIT_DIR="$DIR" git status': "cannot tell what this would aim git at",
    'eval "$COMMAND"': "cannot tell",
    "cat script | sh": "cannot tell",
    "git stash && make": "share one stash",
    "git -C src stash pop": "share one stash",
    "git stash apply": "share one stash",
}
ALLOWED = [
    "make test 2>&1 | tail -5 > /tmp/result",
    "cd {tree}/src && git commit -am 'GIT_DIR is unset' && cd ..",
    "git -C {tree} --git-dir={main}/.git/worktrees/fix status",
    "git commit -m \"$(cat <<'END'\nFix {main}\nEND\n)\"",
    "cat {main}/app.py && diff {main}/app.py app.py && cp {main}/.env .",
    f'for f in *.py; do {SED_IN_PLACE} s/a/b/ "$f"; done',
    "grep -C 3 needle app.py",
    "cd /tmp && git clone {main} copy",
    "git stash list && git stash apply 1a2b3c4d",
]


async def test_commands_that_would_reach_the_main_checkout_are_refused(repo, launch, make):
    worktree, tree = await make()
    (tree / "door").symlink_to(repo.path)
    entered = WorktreeEntered(worktree, worktree.path, str(repo.path))

    def objection(command):
        script = parse(command.format(main=repo.path, tree=tree.path))
        try:
            keep_inside(entered, Runs(script, tree.path), launch.paths)
        except ToolError as error:
            return str(error)
        return ""

    for command, why in REFUSED.items():
        assert why.format(main=repo.path, tree=tree.path) in objection(command), command
    assert [command for command in ALLOWED if objection(command)] == []


def test_a_dispatched_session_moves_before_its_first_edit_and_commits_unasked(roost, model, repo):
    repo.write(".roost/settings.json", {"permissions": {"deny": ["Read(./vault/**)"]}})
    secret, start = repo.write("vault/key", "hush"), repo.head
    model.will(
        call("Write", file_path="new.py", content="early\n"),
        call("Bash", command=f"{SED_IN_PLACE} s/one/two/ app.py"),
        call("EnterWorktree", name="Add a file!"),
        call("Write", file_path=str(repo / "new.py"), content="stray\n"),
        call("Read", file_path=str(repo / "app.py")),
        call("Read", file_path=str(secret)),
        call("Write", file_path="new.py", content="mine\n"),
        call("Bash", command="git add -A && git commit -qm Add"),
        call("Bash", command="git push origin HEAD"),
    )
    who = {
        f"GIT_{role}_{part}": "a@b.invalid"
        for role in ("AUTHOR", "COMMITTER")
        for part in ("NAME", "EMAIL")
    }
    with watching(roost) as me:
        row = me.dispatch("add a file", "--permission-mode", "acceptEdits", **who)
        row = me.sees(row, state="blocked")

    tree = Folder(Path(row.worktree))
    early, sed, entered, stray, read, denied, *_ = (r["content"] for r in model.last.results)
    assert "Before you change any file, call EnterWorktree" in str(model.requests[0].body)
    assert early == sed
    assert "others share this checkout" in early
    assert "open a draft pull request" in entered
    assert f"Use {tree / 'new.py'} instead" in stray
    assert "print('one')" in read
    assert "deny rule" in denied
    assert "git push" in str(row.question.dialog.body)
    assert row.branch.startswith("worktree-Add-a-file-")
    assert tree.git("show", "HEAD:new.py") == "mine\n"
    assert (repo.head, (repo / "new.py").exists()) == (start, False)
    assert "locked" in repo.git("worktree", "list")


@pytest.mark.parametrize("why", ["switched off", "no repository", "a worktree already"])
def test_some_dispatched_sessions_edit_where_they_start(roost, model, repo, home, why):
    if why == "switched off":
        repo.write(".roost/settings.json", {"worktree": {"bgIsolation": "none"}})
    elif why == "no repository":
        (repo / ".git").rename(home / "elsewhere")
    else:
        repo.git("worktree", "add", str(home / "mine"))
        roost.directory = home / "mine"
    model.will(call("Write", file_path="new.py", content=""), say("Done."))
    with watching(roost) as me:
        row = me.sees(me.dispatch("go", "--permission-mode", "acceptEdits"), state="done")
    assert ((roost.directory / "new.py").exists(), row.worktree) == (True, "")
    assert ("Ask the user before you commit" in str(model.last.body)) == (why != "no repository")


def test_without_the_tool_roost_moves_the_session_itself(roost, model, repo):
    write = call("Write", file_path="new.py", content="")
    model.will(write, call("Write", file_path="new.py", content=""), say("Done."))
    with watching(roost) as me:
        row = me.dispatch("go", "--permission-mode", "acceptEdits", "--tools", "Write")
        row = me.sees(row, state="done")
    assert "you have been moved" in model.last.results[0]["content"]
    assert Path(row.worktree, "new.py").exists()
    assert not (repo / "new.py").exists()


@pytest.mark.parametrize("does_hook_work", [True, False])
def test_outside_git_a_hook_isolates_a_dispatched_session(roost, model, repo, home, does_hook_work):
    (repo / ".git").rename(home / "elsewhere")
    hook = {
        "type": "command",
        "command": "mkdir ~/copy; echo ~/copy" if does_hook_work else "false",
    }
    home.write(".roost/settings.json", {"hooks": {"WorktreeCreate": [{"hooks": [hook]}]}})
    writes = [call("Write", file_path=name, content="") for name in ("early.py", "new.py")]
    model.will(writes[0], call("EnterWorktree"), writes[1], say("Done."))
    with watching(roost) as me:
        me.sees(me.dispatch("go", "--permission-mode", "acceptEdits"), state="done")
    assert not (repo / "early.py").exists()
    assert (home / ("copy" if does_hook_work else "project") / "new.py").exists()


def test_a_repository_that_cannot_have_a_worktree_is_not_edited_instead(roost, model, repo):
    repo.write(".roost/worktrees", "a file in the way")
    model.will(call("EnterWorktree"), call("Write", file_path="new.py", content=""), say("Stuck."))
    with watching(roost) as me:
        me.sees(me.dispatch("go", "--permission-mode", "acceptEdits"), state="done")
    assert [result["is_error"] for result in model.last.results] == [True, True]
    assert not (repo / "new.py").exists()
