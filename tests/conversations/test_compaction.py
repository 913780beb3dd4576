import json

import pytest

from roost.app.config.errors import RoostError
from roost.app.config.tokens import parse_window
from roost.app.protocol import requests as q
from roost.app.protocol.topics.checkpoints import Rewind, SummariseAround
from roost.app.protocol.topics.conversation import Compact, MeasureContext
from tests.kit import call, eventually, fail, reply, say, use


def said(model):
    return json.dumps(model.last.body["messages"])


def test_compacting_keeps_the_last_turns_and_files_and_reloads_my_rules(talk, model, repo):
    repo.write("CLAUDE.md", "Old rule")
    for n in range(7):
        repo.write(f"{n}.txt", f"content of {n}")
    me = talk()
    with pytest.raises(RoostError, match="nothing to summarise"):
        me.do(Compact)
    me.ask("apples", *(call("Read", file_path=f"{n}.txt") for n in range(7)))
    me.ask("pears", call("Glob", pattern="*"))
    me.ask("plums")
    repo.write("CLAUDE.md", "New rule")

    model.will(say("THE NOTES"))
    me.do(Compact, "the fruit")
    assert "the fruit" in model.last.body["system"][0]["text"]
    assert "apples" in model.last.text and "pears" not in model.last.text
    me.ask("figs")
    for part in ("New rule", "THE NOTES", "Answer to pears", "plums", "content of 2"):
        assert part in said(model)
    assert not any(part in said(model) for part in ("Old rule", "apples", "content of 1"))

    me.do(Rewind, me.prompt("pears"))
    me.ask("again")
    assert "apples" in said(model) and "THE NOTES" not in said(model)


def test_i_summarise_either_side_of_a_prompt(talk, model):
    me = talk()
    for fruit in ("apples", "pears", "plums", "figs"):
        me.ask(fruit)
    model.will(say("EARLY"), say("LATE"))
    me.do(SummariseAround, me.prompt("pears"), "before")
    assert me.do(SummariseAround, me.prompt("figs"), "since") == "figs"
    with pytest.raises(RoostError, match="already taken"):
        me.do(SummariseAround, me.prompt("apples"), "since")
    me.close()

    talk("-c").ask("next")
    order = [
        said(model).find(part) for part in ("EARLY", "pears", "Answer to plums", "LATE", "next")
    ]
    assert order == sorted(order) and -1 not in order
    assert "apples" not in said(model) and "figs" not in said(model)


def test_a_prompt_waits_for_a_summary_and_an_interrupt_loses_nothing(talk, model):
    me = talk()
    me.ask("apples")
    model.will(held := say("Notes", hold_at="text"), say("Went on."))
    me.link.send(Compact(me.id))
    eventually(held.is_held.is_set)
    other = talk("-r", me.id)
    other.do(q.Submit, "meanwhile")
    other.do(q.Interrupt)
    other.wait()
    assert model.last.text.endswith("apples\nmeanwhile") and not me.records("context.compacted")


def test_the_window_comes_from_the_variable_then_the_flag_then_the_setting(talk, roost, home):
    def limit(*flags, **env):
        roost.env |= env
        return talk(*flags).do(MeasureContext).compacts_at

    assert limit() == 960_000
    home.write(".roost/settings.json", {"autoCompactWindow": 300_000})
    assert (limit(), limit("--autocompact", "200"), limit("--autocompact", "auto")) == (
        300_000,
        200_000,
        960_000,
    )
    assert limit("--model", "claude-haiku-4-5") == 160_000
    assert limit("--autocompact", "200", CLAUDE_CODE_AUTO_COMPACT_WINDOW="150000") == 150_000
    assert limit(CLAUDE_AUTOCOMPACT_PCT_OVERRIDE="50") == 75_000
    assert limit(DISABLE_AUTO_COMPACT="1") is None


def test_it_compacts_by_itself_at_my_window_unless_i_turn_that_off(talk, roost, model):
    me = talk("--autocompact", "100k")
    me.ask("go", reply(use("Glob", pattern="*"), usage={"input_tokens": 101_000}), say("NOTES"))
    assert "NOTES" in model.last.text

    roost.env["DISABLE_COMPACT"] = "1"
    me = talk()
    me.ask("go", call("Glob", pattern="*"), answer=fail(400, message="prompt is too long"))
    assert "automatic compaction is off" in me.records("turn.ended")[0]["message"]
    with pytest.raises(RoostError, match="DISABLE_COMPACT"):
        me.do(Compact)


def test_a_window_is_written_in_any_usual_way():
    spellings = ("200000", "200k", "200", "0.2M", " 200,000 ")
    assert {parse_window(text) for text in spellings} == {200_000}
    for bad in ("99k", "2M", "-200", "lots", "", "1e6"):
        with pytest.raises(RoostError, match="100k to 1M"):
            parse_window(bad)
