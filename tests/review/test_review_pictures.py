"""`make snapshots` accepts changes; look at them first."""

from msgspec.structs import replace

from roost.app.client.opening import TheList
from roost.app.desktop.app import Desktop
from roost.app.protocol.topics.fleet import RosterChanged
from tests.kit.lister import Lister
from tests.test_snapshots import LOOKS

BEFORE = (
    "def is_valid(session, now):\n    # Dead at its expiry.\n    return now <= session.expiry\n"
)


def edited(task, name, sign):
    row, worktree = task(name, "echo 'Sessions expire.' > NOTES.md")
    worktree.write("auth.py", BEFORE.replace("<=", sign))
    return row


def with_auth(repo, home, theme):
    home.write(".roost/settings.json", {"theme": theme, "prefersReducedMotion": True})
    repo.write("auth.py", BEFORE)
    repo.commit("Auth")


@LOOKS
def test_changes(me, task, home, repo, snap_compare, theme, size):
    with_auth(repo, home, theme)
    edited(task, "flaky-login", "<")

    async def story(pilot):
        await (user := Lister(pilot)).in_list()
        await user.select("flaky-login")
        user.app.main.deck.is_zoomed = True
        await user.press("alt+c")
        await user.see("now < session")
        await user.press("n", "down", "c")
        await user.be_asked("Comment on")
        await user.type("Test the boundary.\n")
        await user.see("✎ Test the boundary.")

    assert snap_compare(Desktop(me.launch(), TheList()), terminal_size=size, run_before=story)


@LOOKS
def test_attempts(me, task, home, repo, snap_compare, theme, size):
    with_auth(repo, home, theme)
    rows = [edited(task, f"login-{n}", sign) for n, sign in enumerate(("<", "!="), 1)]
    facts = {"contest": "c", "created": 0, "ended": 42, "cost": 0.31, "prompt": "fix the login"}

    async def story(pilot):
        await (user := Lister(pilot)).in_list()
        await user.select("login-1")
        user.view.roster._apply("", RosterChanged(tuple(replace(row, **facts) for row in rows)))
        await user.press("alt+a")
        await user.until(lambda: user.screen.count("2 files") == min(size[0] // 40, 2))

    assert snap_compare(Desktop(me.launch(), TheList()), terminal_size=size, run_before=story)
