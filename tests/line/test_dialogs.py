import json

from tests.kit import call, say
from tests.kit.classifier import ALLOW, block, classifier_will
from tests.kit.listener import DOWN, ESCAPE, listening


def test_a_first_run_then_a_plan_then_a_rewind(roost, model, repo):
    roost.distrust()
    del roost.env["ANTHROPIC_API_KEY"]
    model.will(
        call("ExitPlanMode", plan="# Plan\n\n1. Add `a.txt`."),
        call("Write", file_path="a.txt", content="new\n"),
        say("Carried out."),
    )
    flags = ("--permission-mode", "plan", "--settings", '{"disableAutoMode": "disable"}')
    with listening(roost, "add a file", *flags) as me:
        me.answer("Trust ~/project?", "y")
        me.answer("Welcome to Roost", "1")
        me.hear("Key: ")
        me.type("\x1b[200~sk-ant-typed-by-a-new-user\n\x1b[201~\r")
        me.hear("you: add a file")
        me.answer("heading: Plan\n1. Add a.txt.\nChoices:\n1. Yes", "1")
        me.hear("[accept edits on]", "added: 1: new", "Carried out.", "done")

        me.ask("/rewind")
        me.answer("1. add a file", "1")
        assert "delete: a.txt" in me.answer("Go back to before this prompt", "1")
        me.hear("Rewound the conversation.", "you: add a file")

    assert not (repo / "a.txt").exists() and me.text.count("Carried out.") == 1
    assert model.last.headers["x-api-key"] == "sk-ant-typed-by-a-new-user"
    assert "typed-by" not in me.text
    assert not any("typed-by" in path.read_text() for path in roost.paths.roost.glob("drafts/*/*"))


def test_i_hear_the_real_commands_before_the_list_of_blocked_calls(roost, model, repo):
    classifier_will(model, block(), block(), ALLOW)
    first = call("Bash", command="touch one\u200b", description="Look around")
    second = call("Bash", command="touch two", description="Only read")
    model.will(first, second, say("Blocked."), second, say("Retried."))
    with listening(roost, "go", "--permission-mode", "auto") as me:
        me.hear("Blocked.", "done")
        me.ask("/permissions")
        tab = me.answer("Recently blocked", "retry 3")
        assert max(tab.index("touch one<U+200B>"), tab.index("touch two")) < tab.index("\n1. Bash")
        me.answer("There is no number 3.", "retry 1")
        me.answer("1. retry, Bash: Only read", "deny")
        me.answer(": Deny.", "add")
        me.hear(": ")
        me.type("Bash(rm *)\r")
        me.answer("For this session only", "4")
        me.answer("1. Bash(rm *)", ESCAPE)
        me.hear("Retried.")
    assert (repo / "two").exists()


def test_pickers_have_arrows_search_verbs_and_the_whole_transcript(roost, model, repo):
    repo.write("notes.txt", "the hidden line\n")
    model.will(call("Read", file_path="notes.txt"), say("Read it."))
    with listening(roost, "go") as me:
        assert "hidden" not in me.hear("Read it.", "done")
        me.type("\x0f")
        me.answer("Transcript, newest first", "hidden")
        me.answer("1. tool: Read notes.txt", "1")
        me.answer("the hidden line", ESCAPE)

        me.ask("/model")
        assert ", selected" in me.answer("Model", "increase effort")
        me.hear("Effort: low", "Enter selection")
        me.type(DOWN)
        me.at("2. ")
        me.type("this session only\r")
        me.hear("New ones are not affected.")

        me.ask("/config")
        me.answer("That is 1 to 20.", "/reduced")
        me.answer("1. prefersReducedMotion, off", "1")
        me.answer("1. prefersReducedMotion, on", ESCAPE)
        me.ask("/tui fullscreen")
        me.hear("nothing was saved")
    assert json.loads(roost.paths.settings.read_text()) == {"prefersReducedMotion": True}
