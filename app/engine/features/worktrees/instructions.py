"""What the model is told about where it works."""

from roost.app.protocol.topics.worktrees import WorktreeEntered

ENTER = "call EnterWorktree (through UseTool if it is not listed, with the input {})"
ISOLATE_FIRST = (
    "You are running in the background, in a checkout that the user and other sessions share. Read "
    f"and search here freely. Before you change any file, {ENTER} to get a worktree of your own; "
    "until then, edits are refused. If the task changes nothing, stay here."
)
ASK_BEFORE_COMMITTING = (
    "This checkout was not made for you. Ask the user before you commit or switch branch in it."
)
_FINISH = (
    "When the work is done, and without asking: commit it; if there is a remote, push this branch; "
    "and open a draft pull request unless the task wants none. Never push to main or master, "
    "force-push or merge. The user's own instructions about git come before these. End by saying "
    "where the work is: the branch, the worktree and any pull request."
)


def inside(entered: WorktreeEntered) -> str:
    worktree = entered.worktree
    branch = f", on the branch {worktree.branch}" if worktree.branch else ""
    main = worktree.repository or entered.origin
    parts = [
        f"You work in the worktree {worktree.path}{branch}. Use its paths from now on, and read "
        f"files there before you edit them. Changes and commands in {main} itself are refused."
        " Do not use git stash, which all worktrees share; commit instead."
    ]
    if worktree.maker == "user":
        parts.append(ASK_BEFORE_COMMITTING)
    elif worktree.purpose == "background" and worktree.git_folder:
        parts.append(_FINISH)
    return " ".join(parts)
