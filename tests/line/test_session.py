import json
import time
from contextlib import closing

from roost.app.engine.log import Log
from roost.app.protocol.checklist import Step
from roost.app.protocol.topics.tasks import ChecklistChanged
from tests.kit import call, eventually, reply, say, text, thinking, use
from tests.kit.history import store_conversation
from tests.kit.listener import ESCAPE, LEFT, listening

QUESTION = {
    "question": "Which colours?",
    "header": "Colours",
    "multiSelect": True,
    "options": [{"label": "Red"}, {"label": "Green"}, {"label": "Blue"}],
}


def test_i_approve_an_edit_and_answer_a_question_by_ear(roost, model, repo):
    repo.write("greet.py", "import os\nprint('helo')\n")
    model.will(
        reply(thinking("A typo."), text("I will **look**."), use("Read", file_path="greet.py")),
        call("Edit", file_path="greet.py", old_string="helo", new_string="hello"),
        call("Bash", command="touch x; printf '┌──────┐\\n│ oops │\\n'; false"),
        call("Bash", command="touch unwanted"),
        call("AskUserQuestion", questions=[QUESTION]),
        say("| File | Lines |\n|---|---|\n| greet.py | 2 |\n\n---\nFixed."),
    )
    with listening(roost) as me:
        me.ask("fix the typo")
        assert me.output.startswith(b"[Screen Reader Mode: on via flag]\r\n")
        me.hear("working", "thinking: A typo.", "roost: I will look.", "tool: Read greet.py")
        edit = me.answer("Permission Required: Edit greet.py?", "7")
        assert "greet.py: 1 line added, 1 removed\nremoved: 2: print('helo')\nadded: 2:" in edit
        me.answer("not one of the choices", "yes")
        assert "<8 box characters>" in me.answer("Permission Required:", "1")
        me.hear("tool error: Bash failed", "\noops\n")
        me.answer("Permission Required:", "1 more thing")
        me.answer("now in your draft", "")
        me.answer("not one of the choices", "n: use y instead")
        assert "3. Blue, not ticked" in me.answer("Question: Which colours?", "1,3")
        me.hear("roost: File: greet.py. Lines: 2.\nFixed.\n", "done\n", "you: 1 more thing")
        me.type("\x15/exit\r")
        me.hear("Cost: ", "Resume with: roost -r")
        assert me.wait() == 0
        assert me.modes == me.initial_modes

    assert "hello" in repo.read("greet.py")
    assert not (repo / "unwanted").exists() and "use y instead" in str(model.last)
    assert "Red, Blue" in model.last.results[-1]["content"]
    assert [me.text.count(once) for once in ("working", "fix the typo", "I will look")] == [1, 1, 1]
    output = me.output
    assert output.count(b"\a") == 5, "Four questions and the end of the reply."
    assert output.index(b"]133;A") < output.index(b"]133;C") < output.index(b"]133;D")


def test_a_long_turn_is_silent_news_waits_for_my_typing_and_no_word_is_split(roost, model):
    model.will(long := say("First line.\nSecond line.\nThird.", hold_at="Third", chunk=25))
    with listening(roost) as me:
        me.ask("go")
        me.hear("working\n", "roost: First line.\nSecond line.\n")
        before = me.output
        # Only time can show that no timer ticks.
        time.sleep(1.2)
        assert me.output == before

        me.type("half a thought")
        me.hear("you: half a thought")
        long.release()
        me.hear("Third.\ndone\n", "you: half a thought")
        assert me.screen.rstrip().endswith("Third.\ndone\nyou: half a thought")
        assert me.text.count("First line.") == 1
        me.close()
        assert me.wait() == 129
    with listening(roost, "-c", size=(16, 30)) as me:
        me.hear("First")
        me.see("roost: First\nline.\n", "you: half a tho")


def test_each_key_writes_only_what_it_changed(roost):
    command = 'echo "│ all is well"'
    status_line = json.dumps({"statusLine": {"type": "command", "command": command}})
    with listening(roost, "--settings", status_line) as me:

        def writes(keys, expected):
            start = len(me.output)
            me.type(keys)
            eventually(lambda: me.output[start:] == expected, lambda: me.output[start:])

        me.at("you:")
        writes("one two", b"one two")
        writes("\x7f", b"\b\x1b[K")
        writes(LEFT, b"\b")
        writes("x", b"\x1b[1@x")
        writes("\x7f", b"\b\x1b[1P")
        writes("\x1b[C", b"\x1b[1C")
        me.type("\x17")
        me.hear("deleted: tw\n", "you: one ")
        me.type("\x1b[Z")
        me.hear("[accept edits on]\n", "you: one ")
        me.type(":tada: \x15")
        me.hear("deleted: one 🎉")
        assert me.text.count("accept edits") == 1
        me.type("\x0c")
        me.hear("Session: new", "Idle", "all is well\n")


def test_completion_search_and_vim(roost, model, repo):
    repo.write("alpha.py", "")
    repo.write("alps.py", "")
    model.will(say("Seen."), say("Again."))
    with listening(roost, "--settings", '{"editorMode": "vim"}') as me:
        me.at("you:")
        me.type("read @alp\t")
        listed = me.answer("Completions", "2")
        name = listed.partition("2. ")[2].split()[0].strip("@,")
        me.hear(f"you: read @{name}")
        me.type(f"{ESCAPE}0cwsee{ESCAPE}")
        me.hear("[normal]", f"you: see @{name}")
        me.type("\r")
        me.hear("Seen.", "done")
        me.type("\x12see")
        me.hear(f"match in all projects: see @{name}")
        me.type("\r")
        me.hear("Again.")


def test_i_hear_the_last_answer_however_much_bookkeeping_followed_it(roost):
    session = store_conversation(roost, 8)
    with closing(Log(roost.logs[0], create=False)) as log:
        log.load()
        for number in range(250):
            log.append(ChecklistChanged((Step("1", f"step {number}"),)))
    with listening(roost, "-r", session) as me:
        me.hear("Answer 1")


def test_what_i_type_right_after_clear_goes_to_the_new_conversation(roost, model):
    model.will(say("One."), say("Two."), say("Three."))
    with listening(roost, "apples") as me:
        me.hear("One.")
        me.at("you:")
        me.type("/clear\rpears\rpl")
        me.hear("This is a new conversation", "Two.")
        me.type("ums\r")
        me.hear("Three.")
    assert "pears" in model.last.text and "plums" in model.last.text
    assert "apples" not in model.last.text


def test_a_queued_clear_leaves_me_typing_in_the_list(roost, model):
    model.will(slow := say("Looking. One.", hold_at="One."), say("Two."))
    with listening(roost, "apples") as me:
        me.hear("working")
        me.type(f"/clear\rpears\r{LEFT}")
        me.at("task:")
        me.type("pl")
        slow.release()
        eventually(lambda: model.requests and "pears" in model.last.text)
        me.type("ums")
        me.at("task: plums")
    assert "apples" not in model.last.text
