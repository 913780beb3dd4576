import re

import psutil

from roost.app.line.row_words import entry_line
from roost.app.protocol.topics.fleet import Row
from tests.kit import call, eventually, say
from tests.kit.listener import DOWN, ESCAPE, LEFT, RIGHT, UP, listening
from tests.kit.service import watching
from tests.kit.waiting import is_alive

IN_PLACE = ("--settings", '{"worktree": {"bgIsolation": "none"}}')


def test_i_dispatch_peek_attach_stop_delete_restore_and_run_a_job(roost, model, repo):
    model.will(call("Bash", command="touch made"), say("Made it."), say("Replied."))
    model.will(held := say("Never said.", hold_at="Never"))
    with listening(roost, "agents", *IN_PLACE) as me:
        me.hear("Agents: no sessions yet", "task: ")
        me.type("make a file\r")
        me.hear("Started 1. make a file", "make a file needs input")
        me.type(" ")
        assert "touch made" in me.answer("Permission Required: Run this command?", ESCAPE)
        me.hear("task: ")
        me.type(" ")
        me.answer("Permission Required:", "y")
        me.hear("make a file finished, Made it.")
        assert (repo / "made").exists()

        me.type(" ")
        me.hear("Made it.", "reply to make a file: ")
        me.type("thanks\r")
        me.hear("finished, Replied.")
        me.type(UP)
        me.at("Completed, 1 session")
        me.type(DOWN)
        me.at("1. make a file, Done, Replied.")

        me.type("1\r")
        me.hear("Session: make a file", "earlier messages", "you: thanks\nroost: Replied.")
        me.ask("one more")
        me.hear("working")
        assert held.is_held.wait(20)
        me.type(LEFT)
        me.hear("Agents: 1 working")
        me.type("\x18")
        me.hear("Stopped. ctrl+x again deletes make a file.")
        me.type("\x18")
        me.hear("Deleted make a file.")
        me.type("\x15")
        me.hear("Restored make a file.")
        me.type(RIGHT)
        me.hear("Session: make a file", "you: one more")
        me.ask("/stop")
        me.hear("warning: ")
        me.ask("/exit")
        me.hear("Agents: 1 stopped", "task: ")

        me.type("!read -p 'Name? ' name; echo hello $name\r")
        me.hear("Started 2.", "task: ")
        me.type("2\r")
        me.hear("Shell job:", "goes to the list.", "Name? ")
        me.type("Ada\r")
        me.hear("hello Ada", "The job has ended.")
        me.type(LEFT)
        me.hear("Agents: ", "1 done")
        me.type("\x04\x04")
        me.hear("Cost: 2 sessions $")
        assert me.wait() == 0
    held.release()


def test_attaching_asks_the_waiting_question_until_someone_else_answers(roost, model):
    model.will(call("Bash", command="touch made"), say("Made it."))
    with watching(roost) as other:
        row = other.sees(other.dispatch("make a file", *IN_PLACE), state="blocked")
        with listening(roost, "attach", row.id) as me:
            me.hear("you: make a file", "Permission Required:", "Enter selection")
            other.answer(row, "yes")
            me.hear("no longer being asked", "roost: Made it.", "done")
            me.type("\x1a")
            me.hear(f"Open it with: roost attach {row.id}")


def test_the_tour_is_spoken_and_leaves_nothing_even_if_it_is_killed(machine, tmp_path):
    machine.env["TMPDIR"] = str(scratch := tmp_path / "scratch")
    scratch.mkdir()
    with listening(machine, "tour") as me:
        assert re.search(r"3\. \w", me.hear("scripted model", "Tour 1 of ", "down moves"))
        me.type(DOWN)
        me.hear("Tour 2 of ", "space peeks")
        started = psutil.Process(me.process.pid).children(recursive=True)
        assert len(started) >= 3, "What clears up, the supervisor and the worker."
        me.type("\x04\x04")
        me.hear("The tour's project is gone.")
        me.process.kill()
    eventually(lambda: not any(is_alive(process.pid) for process in started))
    assert not [*scratch.glob("roost-tour-*")]


def test_a_warning_sign_of_the_models_is_not_heard_as_a_conflict():
    row = Row("1", "1", "/", 0, state="done", name="one", summary="⚠ Two tests fail.")
    assert entry_line(row, "") == "one, Done, Two tests fail."
