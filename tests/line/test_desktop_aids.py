import re

from tests.kit import eventually, say


def test_a_magnifier_can_follow_the_cursor_and_nothing_spins(roost, model):
    roost.env["CLAUDE_CODE_ACCESSIBILITY"] = "1"
    model.will(held := say("Done.", hold_at="Done"))
    with roost.terminal("--settings", '{"prefersReducedMotion": true}') as terminal:

        def cursor_is_on(row, column=None):
            def holds():
                lines, cursor = terminal.screen.split("\n"), terminal._screen.cursor
                is_there = row in lines[cursor.y] and not cursor.hidden
                return is_there and (not column or lines[cursor.y][cursor.x :].startswith(column))

            eventually(holds, lambda: terminal.screen)

        terminal.see("Describe a task")
        terminal.type("/effort\x1b[D")
        cursor_is_on("> /effort", "t")
        terminal.type("\r")
        cursor_is_on("(current)")
        terminal.type("\x1b[27u")
        terminal.see("Describe a task")
        terminal.type("/theme\r")
        cursor_is_on("❯ dark (current)")
        terminal.type("\x1b[A")
        cursor_is_on("❯ auto")
        terminal.type("\x1b[27ugo\r")
        terminal.see("1s · esc to interrupt")
        assert set(re.findall("[✶✸✹✺]", terminal.output.decode())) == {"✶"}
        held.release()
        terminal.see("Done.")
        terminal.type("\x1b[D")
        cursor_is_on("go", "▌")
