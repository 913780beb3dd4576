import re
from itertools import groupby
from pathlib import Path

from roost.app.client.commands import COMMANDS
from roost.app.config.schema import Values
from roost.keymaps.tables import KEYMAPS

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
        for entry in COMMANDS
    ]
    yield table("Commands", ["Command", "Effect"], sorted(commands))


def test_the_key_reference_is_current(pytestconfig):
    tables = "\n" + "".join(reference())
    page = DOCS / "keys.md"
    current = re.sub(
        r"(?s)(?<=<!-- keys -->\n).*(?=<!-- /keys -->)", lambda _: tables, page.read_text()
    )
    if pytestconfig.getoption("--snapshot-update"):
        page.write_text(current)
    assert page.read_text() == current, "Run `make snapshots`."


def test_every_setting_is_documented():
    page = (DOCS / "configuration.md").read_text()
    assert [key for key in Values.__struct_encode_fields__ if f"`{key}`" not in page] == []
