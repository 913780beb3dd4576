import re
from argparse import SUPPRESS
from itertools import groupby
from pathlib import Path

import pytest

from roost.app.cli import unsupported
from roost.app.cli.completion import parser_of
from roost.app.cli.main import SUBCOMMANDS
from roost.app.client.commands import absent, all_commands
from roost.keymaps.tables import KEYMAPS
from tests.kit.limits_reference import limit_rows
from tests.kit.settings_reference import settings_by_topic

DOCS = Path(__file__).parent.parent / "docs"


def table(heading, columns, rows):
    lines = [columns, ["---"] * len(columns), *rows]
    cells = (
        "| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines
    )
    return f"### {heading}\n\n{''.join(cells)}\n"


def reference():
    for (title, context), keymaps in groupby(KEYMAPS, lambda k: (k.title, k.context)):
        rows = [
            [
                ", ".join(f"`{key}`" for key in a.keys.split(", ") if key),
                a.description,
                f"`{a.name}`",
            ]
            for keymap in keymaps
            for a in keymap.actions
        ]
        yield table(f"{title} (`{context}`)", ["Keys", "Effect", "Action"], rows)
    commands = [
        [", ".join(f"`{name}`" for name in (entry.usage, *entry.names[1:])), entry.description]
        for entry in all_commands()
    ]
    yield table("Commands", ["Command", "Effect"], sorted(commands))


def arguments_of(parser, actions):
    spell = parser._get_formatter()._format_args
    for action in actions:
        if hasattr(action, "_choices_actions"):
            purposes = {each.dest: each.help for each in action._choices_actions}
            for name, inner in action.choices.items():
                rest = " ".join(usage for usage, _ in arguments_of(inner, inner._actions))
                yield f"`{name}` {rest}".strip(), purposes.get(name) or ""
        elif action.help != SUPPRESS and action.dest != "help":
            value = spell(action, action.dest.upper()) if action.nargs != 0 else ""
            usage = f"{', '.join(action.option_strings)} {value.split(' [')[0]}".strip()
            yield f"`{usage}`", action.help or ""


def command_line():
    session = parser_of(None)
    for group in session._action_groups[2:]:
        if rows := [*arguments_of(session, group._group_actions)]:
            yield table(f"Flags: {group.title}", ["Flag", "Effect"], rows)
    for name, purpose in SUBCOMMANDS.items():
        parser = parser_of(name)
        rows = [(f"`roost {name}`", purpose), *arguments_of(parser, parser._actions)]
        yield table(f"roost {name}", ["Argument", "Effect"], rows)


def absences():
    refused = groupby((unsupported.COMMANDS | unsupported.FLAGS).items(), lambda pair: pair[1])
    rows = [(", ".join(f"`{name}`" for name, _ in pairs), why) for why, pairs in refused]
    yield table("Commands and flags", ["Name", "Why not"], rows)
    rows = [
        (", ".join(f"`/{name}`" for name in names.split()), why)
        for why, names in absent.REASONS.items()
    ]
    yield table("Slash commands", ["Name", "It"], rows)


def settings():
    for title, page, rows in settings_by_topic():
        heading, body = table(title, ["Key", "Takes", "Default", "Effect", "Where"], rows).split(
            "\n", 1
        )
        yield f"{heading}\n\nSee [{page.partition('#')[0]}]({page}).\n{body}"


def limits():
    yield table("", ["Input", "Limit", "Past it"], limit_rows()).removeprefix("### \n\n")


@pytest.mark.recorded
@pytest.mark.parametrize(
    ("name", "tables"),
    [
        ("keys", reference),
        ("command-line", command_line),
        ("from-claude-code", absences),
        ("settings", settings),
        ("limits", limits),
    ],
)
def test_the_generated_references_are_current(pytestconfig, name, tables):
    page, generated = DOCS / f"{name}.md", "\n" + "".join(tables())
    between = r"(?s)(?<=<!-- generated -->\n).*(?=<!-- /generated -->)"
    current = re.sub(between, lambda _: generated, page.read_text())
    if pytestconfig.getoption("--snapshot-update"):
        page.write_text(current)
    assert page.read_text() == current, "Run `make snapshots`."


def test_no_command_that_exists_is_called_absent():
    names = [name for entry in all_commands() for name in entry.names]
    assert [name for name in names if absent.why_absent(name)] == []


def test_every_link_leads_somewhere():
    broken = [
        (page.name, target)
        for page in (*DOCS.glob("*.md"), DOCS.with_name("README.md"))
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert broken == []
