import json

from tests.kit.waiting import until
from tests.prompt.kit import Keyboard


def walk(me, steps):
    return [me.keys("<up>").composer.text for _ in range(steps)]


def test_up_walks_this_folders_prompts_with_my_sessions_first(tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    mine = Keyboard(here, "mine").keys("one<enter>two<enter>two<enter>")
    Keyboard(here, "another").keys("theirs<enter>")
    with (tmp_path / ".roost/history.jsonl").open("ab") as file:
        file.write(b'\xff not json\n{"prompt": "torn')
    Keyboard(there, "third").keys("elsewhere<enter>")

    assert walk(mine.keys("draft"), 4) == ["two", "one", "theirs", "theirs"]
    assert mine.keys("<enter>").shown == "draft|", "Sending an old prompt gives the draft back."
    assert walk(Keyboard(there), 1) == ["elsewhere"]
    assert (tmp_path / ".roost/history.jsonl").stat().st_mode & 0o777 == 0o600


def test_history_can_be_kept_off_the_disk(tmp_path):
    me = Keyboard(tmp_path / "here", env={"CLAUDE_CODE_SKIP_PROMPT_HISTORY": "1"})
    me.composer.paste("my\nsecret\npaste")
    assert walk(me.keys("secret<enter>"), 1) == ["[Pasted text #1 +2 lines]secret"]
    assert me.keys("<enter>").sent == ["my\nsecret\npastesecret"] * 2
    me.composer.close()
    assert not [path for path in (tmp_path / ".roost").rglob("*") if path.is_file()]


async def test_search_reaches_the_oldest_prompt_and_narrows_by_scope(tmp_path):
    me = Keyboard(tmp_path / "here", "mine")
    Keyboard(tmp_path / "there").keys('Fix the "ÉCLAIR"<enter>')
    with (tmp_path / ".roost/history.jsonl").open("a") as file:
        for n in range(20_000):
            entry = {"prompt": f"fix bug {n % 500}", "time": n, "project": str(tmp_path / "here")}
            file.write(json.dumps(entry) + "\n")
    me.keys("fix mine<enter>draft<ctrl+r>fix")

    async def found():
        await until(lambda: not me.composer.search.is_loading)
        return [entry.prompt for entry in me.composer.search.matches]

    assert await found() == ["fix mine", *(f"fix bug {n}" for n in range(499, 400, -1))]
    me.keys("<ctrl+s>")
    assert await found() == ["fix mine"]
    me.keys('<ctrl+s> the "écl')
    assert await found() == []
    me.keys("<ctrl+s>")
    assert await found() == ['Fix the "ÉCLAIR"']
    assert me.keys("<enter>").shown == 'Fix the "ÉCLAIR"|'
    assert me.keys("<down><ctrl+r>zzz<esc>").shown == "draft|"


def test_two_terminals_never_take_each_others_drafts(tmp_path):
    first = Keyboard(tmp_path / "here").keys("parked<ctrl+s>one")
    second = Keyboard(tmp_path / "here").keys("two")
    assert second.shown == "two|"
    first.composer.close()
    assert Keyboard(tmp_path / "here").shown == "parked\none|"
