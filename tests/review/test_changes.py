import pytest

from roost.app.config.errors import RoostError
from roost.app.protocol.topics.review import ReadSheet, RevertHunk, UndoRevert
from tests.kit import say
from tests.kit.listener import ESCAPE, listening
from tests.kit.systems import ODD_NAME
from tests.kit.waiting import eventually
from tests.landing.conftest import rewrite


async def test_a_failed_check_opens_at_its_verdict(desk, task, home):
    home.write(".roost/settings.json", {"land": {"check": "seq 80; echo $((1+2)) failed; false"}})
    task("verses", rewrite(2, "roses"))
    async with desk() as me:
        await me.select("verses")
        await me.press("alt+c")
        await me.see("not checked")
        await me.press("t")
        await me.see("shows why")
        await me.press("o")
        await me.see("3 failed", "That is the end")


async def test_i_review_comment_revert_check_and_land(desk, task, model, repo, home):
    home.write(".roost/settings.json", {"land": {"check": "grep roses poem.txt"}})
    _, worktree = task("verses", f"{rewrite(2, 'roses')}; {rewrite(18, 'weeds')}")
    async with desk() as me:
        await me.select("verses")
        await me.press("alt+c")
        await me.see("1 file +2 −2", "2 + roses", "18 + weeds", "not checked")
        await me.press("t")
        await me.see("✓ check passed")
        await me.press("n", "x")
        await me.see("+1 −1", "files changed since")
        assert "weeds" not in worktree.read("poem.txt")
        await me.press("u")
        await me.see("18 + weeds")

        await me.press("g", "n", "down", "c")
        await me.be_asked("Comment on poem.txt:2")
        await me.type("which colour?\n")
        await me.see("✎ which colour?", "1 comment")

    worktree.write("notes.txt", "red\n")
    async with desk() as me:
        await me.select("verses")
        await me.press("alt+c")
        await me.see("notes.txt • new", "✎ which colour?")
        await me.press("a")
        await me.see("Since your last look  1 file +1")
        model.will(say("Red ones."))
        await me.press("S")
        await me.row_is("verses", detail="Red ones.", comments=(), state="done")
        assert "`poem.txt:2`\\n> roses\\nwhich colour?" in str(model.last.body)
        assert "reverted a change to poem.txt" in str(model.last.body)

        await me.press("L")
        await me.answer("Land verses?", "y")
        await me.see("landed")
    assert repo.read("notes.txt") == "red\n"


def test_a_revert_is_exact_for_odd_files_and_refuses_a_stale_view(me, task, repo):
    repo.write("gone.txt", "old\n")
    (repo.path / "dos.txt").write_bytes(b"caf\xe9\r\nend")
    repo.commit("More")
    row, worktree = task("odd", f"{rewrite(2, 'roses')}; mv poem.txt 'a \"b\".txt'; rm gone.txt")
    (worktree.path / "dos.txt").write_bytes(b"tea\r\nend!")
    (worktree.path / "blob.bin").write_bytes(b"\0\1\2")
    (worktree.path / f"{ODD_NAME} [x].txt").write_text("new\n")

    def contents():
        return {p.name: p.read_bytes() for p in worktree.path.iterdir() if p.name[0] != "."}

    def revert(sheet, number):
        path = sheet.files[number].path
        me.request(RevertHunk(row.id, me.launch(), sheet.start, sheet.look.tree, path, number, 0))

    before, sheet = contents(), me.request(ReadSheet(row.id, me.launch()))
    for number in range(len(sheet.files)):
        revert(sheet, number)
    assert contents() == {
        'a "b".txt': repo.read("poem.txt").encode(),
        "dos.txt": b"caf\xe9\r\nend",
        "gone.txt": b"old\n",
    }
    with pytest.raises(RoostError, match="has changed since it was shown"):
        revert(sheet, 0)
    for _ in sheet.files:
        me.request(UndoRevert(row.id, me.launch()))
    assert contents() == before


def test_a_revert_takes_the_hunk_that_i_chose_and_nothing_else(me, task, repo):
    def verse(word):
        return f"a\nb\nc\n{word}\nd\ne\nf\n"

    def revert():
        sheet = me.request(ReadSheet(row.id, me.launch()))
        me.request(RevertHunk(row.id, me.launch(), sheet.start, sheet.look.tree, "poem.txt", 0, 1))

    poem = repo.read("poem.txt")
    repo.commit_file("poem.txt", poem + verse("new") + verse("old") + poem)
    row, worktree = task("twins", "true")
    worktree.write("poem.txt", edited := "preface\n" * 7 + poem + verse("new") * 2 + poem)
    revert()
    assert worktree.read("poem.txt") == "preface\n" * 7 + repo.read("poem.txt")
    me.request(UndoRevert(row.id, me.launch()))
    assert worktree.read("poem.txt") == edited

    repo.git("config", "filter.outputs.clean", "sed /^Out/d")
    repo.write(".git/info/attributes", "poem.txt filter=outputs\n")
    worktree.write("poem.txt", edited + "Out: an hour's results\n")
    with pytest.raises(RoostError, match="filter hides part"):
        revert()


def test_what_a_rebase_brought_in_is_not_new(me, task, repo):
    row, worktree = task("verses", rewrite(2, "roses"))
    seen = me.request(ReadSheet(row.id, me.launch())).look
    repo.write("theirs.txt", "from main\n")
    repo.commit("Meanwhile")
    worktree.git("rebase", "--autostash", "main")
    worktree.write("mine.txt", "later\n")
    sheet = me.request(ReadSheet(row.id, me.launch(), seen, only_new=True))
    assert [file.path for file in sheet.files] == ["mine.txt"]


def test_a_screen_reader_hears_the_diff_and_sends_a_comment(roost, model, repo):
    repo.write("poem.txt", repo.read("poem.txt").replace("line 2\n", "roses @.env\n"))
    repo.write(".env", "SECRET\n")
    with listening(roost) as me:
        me.ask("/diff")
        me.answer("1. poem.txt", "1")
        me.hear("roses")
        me.answer("At line 1", "revert 1")
        me.answer("It has no changes left.", "undo revert")
        me.answer("At line 1", "comment 1")
        me.hear("Comment on which line?", "Line number")
        me.type("\r")
        me.hear("Comment on poem.txt:2", "Comment")
        me.type("why?\r")
        me.hear("Enter selection")
        model.will(say("Because."))
        me.type(ESCAPE)
        me.answer("Send the comments", "send")
        me.hear("Sent 1 comment")
        eventually(lambda: "Because." in me.text)
    assert "why?" in str(model.last.body)
    assert "SECRET" not in str(model.last.body)
