"""With `--roost-command`, this runs against an installed wheel instead of the checkout."""

from tests.kit import call, say


def test_a_whole_task_on_a_real_terminal(machine, model, repo, pytestconfig):
    if command := pytestconfig.getoption("--roost-command"):
        machine.command = [command]
    machine.distrust()
    del machine.env["ANTHROPIC_API_KEY"]
    repo.write("greet.py", "print('helo')\n")
    # Roost must not import a project's files in place of its own.
    repo.write("msgspec.py", "raise SystemExit('shadowed')")
    model.will(
        call("Glob", pattern="g*.py"),
        call("Read", file_path="greet.py"),
        call("Edit", file_path="greet.py", old_string="helo", new_string="hello"),
        call("Bash", command="python3 greet.py"),
        say("Fixed the typo."),
    )
    with machine.terminal("fix the typo", size=(80, 24)) as terminal:
        terminal.answer("Trust ~/project?", "\r")
        terminal.answer("Welcome to Roost", "sk-ant-typed-at-first-run\r")
        terminal.answer("Edit greet.py?", "y")
        terminal.answer("Run this command?", "y")
        terminal.see("Fixed the typo.")
        terminal.type("\x04\x04")
        assert terminal.wait() == 0

    assert repo.read("greet.py") == "print('hello')\n"
    assert [model.last.results[n]["content"] for n in (0, 3)] == ["greet.py", "hello"]
