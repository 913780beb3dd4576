import re
from pathlib import Path

from roost.app.client.commands.keys import reference
from roost.app.config.schema import Values

DOCS = Path(__file__).parent.parent / "docs"


def as_markdown(table):
    rows = "".join(f"| `{term}` | {effect} |\n" for term, effect in table.rows)
    return f"| {table.title} | |\n|---|---|\n{rows}\n"


def test_the_key_reference_is_current(pytestconfig):
    tables = "\n" + "".join(map(as_markdown, reference()))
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
