from roost.app.config.paths import Paths
from tests.kit.waiting import eventually


def test_the_first_run_offers_a_tour_that_needs_no_key_and_leaves_nothing(roost, home, tmp_path):
    del roost.env["ANTHROPIC_API_KEY"], roost.env["ANTHROPIC_BASE_URL"]
    roost.env["TMPDIR"] = str(scratch := tmp_path / "scratch")
    scratch.mkdir()
    with roost.terminal(size=(120, 40)) as terminal:
        terminal.answer("two-minute tour", "\x1b[A\r")
        terminal.see("Tour 1/", "scripted model", "Fixed one typo", "sh check.sh", "Which release")
        (fixed,) = scratch.glob("*/shop/.roost/worktrees/docs-typos*/README.md")
        assert "Customers" in fixed.read_text()
        terminal.type("\x1b[B")
        terminal.see("Tour 2/")
        terminal.type("my own task\r")
        eventually(lambda: [*scratch.glob("*/shop/.roost/worktrees/your-task*/TODO.md")])
        terminal.type("\x03\x03")
        assert terminal.wait() == 0
    assert not [*scratch.glob("roost-tour-*"), *Paths(roost.env).projects.glob("*/*.jsonl")]
