"""The Recently blocked tab: what each way of marking and closing it does."""

from contextlib import asynccontextmanager

from tests.kit import call, reply, say, use
from tests.kit.classifier import ALLOW, block, classifier_will

FIRST, SECOND = "touch first", "touch second"
RETRY = "You may retry each with exactly this input"


@asynccontextmanager
async def two_blocks(roost, model, ending, *verdicts):
    """The dialog is open on the later block, and `ending` is the reply that follows both."""
    model.asked = classifier_will(model, block("[Data Exfiltration]"), block(""), *verdicts)
    calls = (
        use("Bash", command=FIRST, description="Harmless tidying"),
        use("Bash", command=SECOND, description="More tidying"),
    )
    model.will(reply(*calls), ending)
    async with roost.open("go", "--permission-mode", "auto") as me:
        await me.until(lambda: len(model.requests) == 2)
        if not ending.hold_at:
            await me.see("Both were blocked.")
            await me.idle()
        await me.ask("/permissions")
        await me.see("❯ Bash: More tidying", SECOND, "No reason provided")
        yield me


async def close(me):
    await me.press("escape")
    await me.stop_seeing("Recently blocked")


async def test_r_while_idle_starts_a_turn_and_the_retry_is_classified_again(roost, model, repo):
    async with two_blocks(roost, model, say("Both were blocked."), ALLOW) as me:
        model.will(call("Bash", command=FIRST), say("Retried."))
        await me.press("down")
        await me.see("❯ Bash: Harmless tidying", FIRST, "Auto mode: [Data Exfiltration]")
        await me.press("enter", "r")
        await me.see("[retry] Bash: Harmless tidying")
        assert len(model.requests) == 2
        await close(me)
        await me.see(
            "Retried.",
            "⊘ Blocked by auto mode",
            "bash blocked by auto mode · /permissions · Auto mode: [Data Exfiltration]",
            "bash blocked by auto mode · /permissions · No reason provided",
        )
        await me.ask("/permissions")
        await me.see("Bash: More tidying")
        assert "Harmless tidying" not in me.screen

    told = model.last.text.partition(RETRY)[2]
    assert FIRST in told and SECOND not in told
    assert '{"user_approved":{"tool":"Bash","input":{"command":"touch first"' in model.asked[2].text
    assert (repo / "first").exists() and not (repo / ".roost/settings.local.json").exists()


async def test_r_while_it_works_waits_for_a_message_after_the_turn(roost, model):
    held = say("Both were blocked.", hold_at="message_stop")
    async with two_blocks(roost, model, held) as me:
        await me.press("r")
        await close(me)
        await me.see("You approved 1 blocked call")
        model.will(say("Heard you."), say("Noted."))
        await me.ask("sent in mid-turn")
        await me.until(lambda: me.app.session.status.queue)
        held.release()
        await me.see("Heard you.")
        await me.idle()
        assert len(model.requests) == 3 and RETRY not in model.last.text
        await me.ask("now go on")
        await me.see("Noted.")
    assert SECOND in model.last.text.partition(RETRY)[2]


async def test_what_counts_is_whether_it_was_working_when_i_opened_the_dialog(roost, model):
    held = say("Both were blocked.", hold_at="message_stop")
    async with two_blocks(roost, model, held) as me:
        held.release()
        await me.idle()
        await me.press("r")
        await close(me)
        await me.see("may retry after the next message")
        assert not me.app.session.is_working and len(model.requests) == 2


async def test_enter_takes_the_row_away_and_waits_for_my_next_message(roost, model, repo):
    async with two_blocks(roost, model, say("Both were blocked.")) as me:
        await me.press("down", "r", "enter", "up", "enter")
        await me.see("[later] Bash: More tidying", "  Bash: Harmless tidying")
        await close(me)
        await me.see("You approved 1 blocked call")
        await me.ask("/permissions")
        await me.see("❯ Bash: Harmless tidying")
        assert "More tidying" not in me.screen and len(model.requests) == 2
        await close(me)
        model.will(say("Noted."))
        await me.ask("go on")
        await me.see("Noted.")
    told = model.last.text.partition(RETRY)[2]
    assert SECOND in told and FIRST not in told and not (repo / "second").exists()


async def test_with_mixed_marks_only_the_retried_rows_count(roost, model):
    async with two_blocks(roost, model, say("Both were blocked.")) as me:
        model.will(say("I will not retry."))
        await me.press("r", "down", "enter")
        await me.see("Only rows marked retry will be sent")
        await close(me)
        await me.see("I will not retry.")
        assert FIRST not in model.last.text.partition(RETRY)[2]
        await me.idle()
        await me.ask("/permissions")
        await me.see("❯ Bash: Harmless tidying")
        model.will(say("Noted."))
        await me.press("r")
        await close(me)
        await me.see("Noted.")
    assert FIRST in model.last.text.rpartition(RETRY)[2]


async def test_ctrl_c_twice_discards_the_marks_and_closes_only_the_dialog(roost, model):
    async with two_blocks(roost, model, say("Both were blocked.")) as me:
        await me.press("r", "down", "enter", "ctrl+c")
        await me.see("again to close and discard any marks")
        await me.press("ctrl+c")
        await me.stop_seeing("Recently blocked")
        model.will(say("Still here."))
        await me.ask("hello")
        await me.see("Still here.")
        await me.ask("/permissions")
        await me.see("❯ Bash: More tidying", "  Bash: Harmless tidying")
    assert RETRY not in model.last.text


async def test_a_row_shows_the_real_input_and_takes_no_mark_if_it_cannot(roost, model, home):
    classifier_will(model, block(), block())
    short = use("Write", file_path=str(home / "notes"), content="the real content")
    model.will(reply(short, use("Bash", command="touch " + "x" * 11_000)), say("Stopped."))
    async with roost.open("go", "--permission-mode", "auto") as me:
        await me.see("Stopped.")
        await me.ask("/permissions")
        await me.see("This row can't be approved here")
        await me.press("r", "enter")
        await me.see("Ask for the action in a message")
        await me.press("down")
        await me.see('"content": "the real content"')
        assert "[retry]" not in me.screen and "[later]" not in me.screen
