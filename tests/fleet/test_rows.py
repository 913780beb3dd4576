"""What a row says, as its session goes through its life."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from roost.app.config.errors import RoostError
from roost.app.config.files import try_lock, unlock
from roost.app.config.memory import is_near_cgroup_limit
from roost.app.daemon.housekeeping import tidy
from roost.app.fleet.wording import sentences
from roost.app.protocol.events import Attached, Streamed
from roost.app.protocol.requests import Close, Open, Submit, Target
from roost.app.protocol.topics import fleet as f
from roost.app.protocol.topics.conversation import AskAside
from tests.kit import call, eventually, fail, is_alive, reply, say, text, use
from tests.kit.fake_model import SUMMARIES, TITLES
from tests.kit.machine import KEY
from tests.kit.service import watching

LONG_ANSWER = "I looked at the **token** code. It expired between two asserts.\n\n- So I fixed it."


def finished(me, model, prompt="go", *arguments):
    model.will(say("Done."))
    return me.sees(me.dispatch(prompt, *arguments), state="done")


def test_a_row_follows_its_session_from_prompt_to_result(me, model):
    model.asides[TITLES] = say('{"title": "flaky login"}')
    model.asides[SUMMARIES] = say('{"summary": "Fixed the token expiry"}')
    first = reply(text("Reading the test. Then more"), use("Bash", command="touch ran"))
    first.hold_at = "tool_use"
    model.will(first, say(LONG_ANSWER))

    row = me.dispatch("the login test is flaky", "--settings", '{"language": "Welsh"}')
    assert (row.state, row.is_background, row.label) == ("working", True, "the login test is flaky")
    me.sees(row, summary="Reading the test.")
    first.release()
    waiting = me.sees(row, state="blocked", summary="Run this command?", name="flaky login")
    assert waiting.blocked_since and waiting.cost and waiting.context_tokens

    me.answer(row, "yes")
    done = me.sees(row, state="done", summary="Fixed the token expiry", question=None)
    assert done.detail == LONG_ANSWER and done.ended and done.is_name_generated
    states = [seen.state for seen in me.history]
    assert states.index("done") > max(i for i, state in enumerate(states) if state == "working")
    assert [request.tools for request in model.aside_requests] == [[], []]
    assert b"Welsh" in model.last.data and b"Welsh" in model.aside_requests[0].data


def test_without_a_caption_the_row_uses_the_sessions_own_words(me, model):
    model.asides[TITLES] = fail(400, "invalid_request_error")
    model.will(say(LONG_ANSWER), fail(400, "invalid_request_error", "No such model\x1b[2J"))
    row = me.sees(me.dispatch("look at it"), state="done")
    assert (row.label, row.summary) == ("look at it", "I looked at the token code.")

    me.request(f.Reply(row.id, "again", me.launch()))
    assert "No such model" in me.sees(row, state="failed").summary
    me.request(f.StopRow(row.id))
    assert "\x1b" not in str(me.sees(row, state="failed", is_loaded=False).detail)


def test_print_mode_gets_no_row_and_no_caption_and_may_borrow_a_resting_session(roost, me, model):
    model.will(say("One."))
    roost.run("-p", "go")
    assert me.listen() == {} and model.aside_requests == []
    row = finished(me, model)
    model.will(say("Two."))
    assert roost.run("-p", "more", "-r", row.session).stdout == "Two.\n"


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("## Plan\n1. Fix `a.py` v1.2. Then test", ["Plan", "Fix a.py v1.2.", "Then test"]),
        ("Run:\n```sh\nmake\n```\n| a | b |\nDone!", ["Run:", "Done!"]),
        ("Leave it, look at\nthe rest.\n- a\n- b", ["Leave it, look at the rest.", "a", "b"]),
        ("修好了。再见", ["修好了。", "再见"]),
    ],
)
def test_sentences_leave_out_code_and_markup(markdown, expected):
    assert sentences(markdown) == expected


def test_marks_flags_and_saved_replies_outlast_the_worker(machine, model):
    with machine.shared_engine(), watching(machine) as me:
        kept = finished(me, model, "go", "--tools", "Read", "--settings", '{"env":{"A":"unkept"}}')
        other, damaged, deleted = (finished(me, model) for _ in range(3))
        for request in (f.Pin(kept.id, True), f.Recolour(kept.id, "red"), f.StopRow(kept.id)):
            me.request(request)
        me.request(f.SwapRows(kept.id, other.id))
        assert me.request(f.Rename(kept.id, "mine")) == "mine"
        me.request(f.DeleteRow(deleted.id, me.launch()))
        lock = try_lock(machine.logs[-1].with_name(f"{kept.session}.jsonl"))
        assert me.request(f.Reply(kept.id, f"{KEY} later", me.launch())) == "saved"
        with pytest.raises(RoostError, match="in use by another"):
            me.request(f.Reply(kept.id, "!ls", me.launch()))
        unlock(lock)

    state = machine.paths.jobs / kept.id / "state.json"
    assert "unkept" not in state.read_text() and KEY not in state.read_text()
    state.write_text(json.dumps(json.loads(state.read_text()) | {"from_the_future": 1}))
    (machine.paths.jobs / damaged.id / "state.json").write_text("{")
    cut_short = machine.paths.jobs / other.id / "state.json"
    cut_short.write_text(cut_short.read_text().replace('"done"', '"working"'))

    with machine.shared_engine(), watching(machine) as me:
        assert me.listen().keys() == {kept.id, other.id}
        me.sees(other, state="failed")
        me.sees(kept, is_pinned=True, colour="red", order=other.order, name="mine")
        model.will(say("Read it."))
        me.open("--model", "haiku", resume=kept.log, reconnect=True)
        me.sees(kept, summary="Read it.", name="mine", saved_replies=(), model=kept.model)
        assert model.last.tools == ["Read"] and model.last.text.endswith("later")
    assert json.loads(state.read_text())["from_the_future"] == 1


def test_a_session_asks_before_it_follows_a_waking_shell_to_another_server(machine, model):
    with machine.shared_engine(), watching(machine) as me:
        row = finished(me, model)
    with machine.shared_engine(), watching(machine) as me:
        elsewhere = me.launch(ANTHROPIC_BASE_URL=model.url.replace("127.0.0.1", "localhost"))
        me.request(f.Reply(row.id, "more", elsewhere))
        assert "Send this conversation to localhost" in me.sees(row, state="blocked").summary
        me.answer(row, "no")
        me.sees(row, state="failed")
        with watching(machine) as other, ThreadPoolExecutor() as pool:
            aside = pool.submit(other.request, AskAside(row.session, "by the way?"))
            me.answer(row, "no")
            assert "Nothing was sent" in str(aside.exception())
        assert len(model.requests) == 1

        model.will(say("Agreed."))
        me.request(f.Reply(row.id, "more", elsewhere))
        me.answer(row, "yes")
        me.sees(row, summary="Agreed.")


def test_each_session_keeps_its_own_environment_even_when_woken_by_another(me, model, repo):
    row = me.dispatch("", "--allowedTools", "Bash", WHO="first")
    me.sees(row, state="idle", summary="space to send it a prompt")
    me.request(f.StopRow(row.id))
    model.will(call("Bash", command="echo $WHO $OTHER"), say("Done."))
    me.request(f.Reply(row.id, "who?", me.launch(WHO="second", OTHER="leak")))
    me.sees(row, state="done")
    assert model.last.results[0]["content"] == "first"


def test_a_background_session_may_write_its_scratch_folder_which_goes_with_it(roost, me, model):
    row = me.dispatch("")
    note = roost.paths.jobs / row.id / "tmp" / "note"
    model.will(call("Write", file_path=str(note), content="mine"), say("Noted."))
    me.request(f.Reply(row.id, "take a note", me.launch()))
    me.sees(row, state="done")
    assert str(note.parent) in model.last.text
    me.request(f.DeleteRow(row.id, me.launch()))
    assert not note.exists()
    me.request(f.RestoreRow(me.launch()))
    assert note.read_text() == "mine"


def test_resuming_a_resting_session_attaches_unless_i_ask_for_something_else(me, model):
    row = finished(me, model, "go", "--tools", "Read")
    for arguments, is_reopened in (((), False), (("--tools", "Grep"), True)):
        me.open(*arguments, latest=True)
        me.request(Close(row.session))
        assert ("session.reopened" in Path(row.log).read_text()) == is_reopened


def test_a_session_is_in_the_foreground_until_it_is_first_detached(me, model):
    model.will(say("One."), say("Two."))
    ended, detached = (me.open("-n", "twin") for _ in range(2))
    for session in (ended, detached):
        me.request(Submit(session, "go"))
        me.sees(me.request(f.FindRow(session)), state="done", is_background=False)
    assert me.request(f.FindRow(detached)).name.count("-") == 2

    me.request(f.Detach(detached))
    me.open(resume=detached)
    for session in (ended, detached):
        me.request(Close(session, end=True))
    assert [(row.session, row.is_loaded) for row in me.listen().values()] == [(detached, True)]


def test_with_the_agent_view_off_a_session_ends_with_its_terminal(roost, me, model):
    model.will(held := say("Unfinished", hold_at="Unfinish"))
    with watching(roost) as terminal:
        launch = terminal.launch(CLAUDE_CODE_DISABLE_AGENT_VIEW="1")
        terminal.request(Submit(session := terminal.request(Open(launch, Target())), "go"))
        eventually(held.is_held.is_set)
        with pytest.raises(RoostError, match="turned off"):
            terminal.request(f.Detach(session))
    me.until(lambda: me.history and not me.rows)
    assert '"interrupted"' in roost.logs[0].read_text()


def test_a_preview_wakes_nothing_but_goes_live_when_the_session_does(me, model):
    row = finished(me, model)
    me.request(f.StopRow(row.id))
    me.request(f.Preview(row.id))
    me.until(lambda: any(isinstance(event, Attached) for event in me.events))
    assert not me.request(f.FindRow(row.id)).is_loaded

    model.will(say("Awake now", hold_at="message_delta", chunk=20))
    me.request(f.Reply(row.id, "wake up", me.launch()))
    me.until(lambda: any(isinstance(e, Streamed) and e.text == "Awake now" for e in me.events))


def test_a_fork_goes_its_own_way_and_a_respawn_carries_on(me, model):
    model.will(held := say("Original", hold_at="Original"))
    source = me.dispatch("remember blue", "--tools", "Read", "--model", "sonnet")
    eventually(held.is_held.is_set)
    model.will(say("Forked."))
    copy = me.request(f.Fork(source.session, "now try red")).row
    me.sees(copy, state="done", name="now try red", model=source.model)
    assert "remember blue" in model.last.text and model.last.tools == ["Read"]
    me.sees(source, state="working")

    model.will(say("Carried on."))
    me.request(f.Respawn(source.id, me.launch()))
    me.sees(source, state="done", summary="Carried on.")
    assert "no new message" in model.last.text and "try red" not in model.last.text


def test_a_lost_transcript_is_reported_and_the_row_can_start_afresh(roost, me, model):
    row = finished(me, model)
    me.request(f.StopRow(row.id))
    roost.logs[0].unlink()
    with pytest.raises(RoostError, match="no saved transcript"):
        me.open(resume=row.log, reconnect=True)
    me.request(f.Respawn(row.id, me.launch()))
    me.sees(row, state="idle", is_loaded=True)


def test_idle_sessions_are_unloaded_and_pinned_ones_go_last(roost, me, model):
    def loaded_after(seconds, *, is_memory_low=False):
        # A row is done a moment before its session is; only the one that is waiting stays busy.
        eventually(lambda: sum(driver.is_busy for driver in [*roost.host.drivers.values()]) == 1)
        roost.host.last_used = dict.fromkeys(roost.host.drivers, time.monotonic() - seconds)
        roost.in_engine(tidy(roost.host, is_memory_low=is_memory_low))
        return {row.label for row in me.listen().values() if row.is_loaded}

    finished(me, model, "old")
    me.request(f.Pin(finished(me, model, "pinned").id, True))
    model.will(call("Bash", command="touch a"))
    me.sees(me.dispatch("waiting"), state="blocked")
    me.request(f.Detach(me.open()))

    assert loaded_after(200) == {"old", "pinned", "waiting", "new session"}
    assert loaded_after(400) == {"old", "pinned", "waiting"} and len(me.rows) == 3
    assert loaded_after(4000) == {"pinned", "waiting"} and len(me.rows) == 3
    finished(me, model, "fresh")
    assert loaded_after(0, is_memory_low=True) == {"pinned", "waiting"}
    assert loaded_after(0, is_memory_low=True) == {"waiting"}


def test_a_daemon_behind_a_launcher_lives_and_ends_with_its_session(roost, me, model, repo):
    launcher = "import os, time\nif not os.fork():\n os.setsid(); os.closerange(0, 3)\n"
    repo.write("up.py", launcher + " open('pid', 'w').write(str(os.getpid())); time.sleep(600)")
    model.will(call("Bash", command="python3 up.py"), say("Up."))
    row = me.sees(me.dispatch("start it", "--allowedTools", "Bash"), state="done")
    pid = eventually(lambda: (repo / "pid").exists() and repo.read("pid"))
    roost.in_engine(tidy(roost.host, is_memory_low=True))
    assert is_alive(pid)
    me.request(f.StopRow(row.id))
    assert not is_alive(pid)


async def test_i_name_colour_fork_and_stop_a_session_from_inside(roost, me, model):
    model.will(say("Hello."))
    async with roost.open("go") as desk:
        await desk.see("Hello.")
        model.asides[TITLES] = say('{"title": "greeting"}')
        for command, outcome in (
            ("/rename", "Renamed to greeting."),
            ("/color Cyan", "now cyan"),
            ("/fork", "session waiting for a prompt · greeting · "),
        ):
            await desk.ask(command)
            await desk.see(outcome)
        await desk.ask("/status")
        await desk.see("interactive")
        await desk.press("escape")
        await desk.ask("/stop")
        await desk.until(lambda: any(row.state == "stopped" for row in me.listen().values()))
    assert {(row.state, row.colour) for row in me.rows.values()} == {
        ("stopped", "cyan"),
        ("idle", None),
    }


def test_memory_is_low_near_the_limit_of_any_cgroup_above(home):
    home.write("proc/self/cgroup", "0::/pod/roost\n")
    home.write("sys/fs/cgroup/pod/roost/memory.max", "max\n")
    home.write("sys/fs/cgroup/pod/memory.max", "1000\n")
    home.write("sys/fs/cgroup/pod/memory.current", "990\n")
    home.write("sys/fs/cgroup/pod/memory.stat", "active_file 10\ninactive_file 10\n")
    assert is_near_cgroup_limit(home.path)
    home.write("sys/fs/cgroup/pod/memory.stat", "active_file 10\ninactive_file 500\n")
    assert not is_near_cgroup_limit(home.path)
