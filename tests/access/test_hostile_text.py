"""Names and output that a terminal, Textual or a shell would obey if they were not kept as text."""

import re

import pytest

from roost.app.config.trust import TRUSTED, record_decision
from tests.kit import call, reply, say, text, thinking, use
from tests.kit.extensions import document
from tests.kit.folder import Folder
from tests.kit.listener import listening
from tests.kit.service import watching

ODD = "\x1b]52;c;eA==\a\x1b]0;mine\a\x9b2J\u202e[bold]"
FILE, BRANCH = f"-rf $(touch pwned){ODD}", "-b;$(touch${IFS}pwned)\x9b2J\u202e"
OBEYED = re.compile("\x1b\\](52|0;mine)|[\x80-\x9f\u202e]")
OPENING = (f"--name=-n{ODD}[/b]", "--", f"go{ODD}[/b]")


@pytest.fixture(autouse=True)
def project(roost, model):
    project = Folder(roost.home / f"-p '$(touch pwned){ODD}")
    roost.directory = project.path
    record_decision(roost.paths, project.path, TRUSTED, True)
    project.git("init", "--quiet")
    project.git("symbolic-ref", "HEAD", f"refs/heads/{BRANCH}")
    project.write(".claude/skills/odd/SKILL.md", document("Do it", description=f"{ODD}[/b]"))
    project.commit(ODD)
    project.write(FILE, ODD)
    options = [{"label": f"{n}{ODD}[/b]", "description": ODD} for n in "ab"]
    words = f"# {ODD}\n\n[/b] &#x202e; [a](http://a.invalid/&#x202e;)\n\n```{ODD}\n{ODD}\n```"
    model.will(
        reply(thinking(ODD), text(words), use("Bash", command="cat ./-*", description=ODD)),
        call(
            "AskUserQuestion",
            questions=[{"question": f"Which?{ODD}", "header": "\x9b[/b]", "options": options}],
        ),
        say(f"{ODD}[/b] The end."),
    )
    yield project
    assert not [*roost.home.path.rglob("pwned")]


async def test_on_the_desktop(roost):
    async with roost.open("--allowedTools", "Bash", *OPENING, size=(180, 40)) as me:

        async def look_at(*texts):
            await me.see(*texts)
            assert not OBEYED.search(me.screen)

        await me.be_asked("Which?")
        await look_at("[bold][/b]")
        await me.press("enter")
        await look_at("[bold][/b] The end.")
        for command, shown in {
            "/status": "Model",
            "/skills": "odd",
            "/diff": "-rf $(touch",
        }.items():
            await me.ask(command)
            await look_at(shown)
            await me.press("escape")


def test_in_line_mode_with_its_title_and_notifications(roost):
    roost.env |= {"LC_TERMINAL": "iTerm2", "CLAUDE_AX_SCREEN_READER": "1"}
    with listening(roost, "--allowedTools", "Bash", *OPENING, flag=()) as me:
        me.answer("Which?", "1")
        me.hear("The end.")
        assert not OBEYED.search(me.output.decode(errors="replace"))


def test_in_shell_commands(roost, model):
    def printed(*arguments):
        with roost.terminal(*arguments) as terminal:
            assert terminal.wait() == 0
            terminal.see("[bold]")
            return terminal.output.decode(errors="replace")

    with watching(roost) as me:
        row = me.sees(me.dispatch(ODD, "--allowedTools", "Bash", OPENING[0]), state="blocked")
    model.steps.popleft()
    model.will(say(ODD))
    for arguments in (["inbox"], ["inbox", "--json"], ["logs", row.id], ["diff", row.id]):
        assert not OBEYED.search(printed(*arguments)), arguments
    assert not OBEYED.search(printed("-p", "go", "--output-format", "json"))
