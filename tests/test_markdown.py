import re

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from roost.app.client.pieces import Splitter
from roost.themes.palettes import PALETTES
from roost.widgets.render.parts import Markdown

LINES = st.sampled_from(
    [
        *(
            "",
            "",
            "word " * 30,
            "日本語のテキスト" * 9,
            "# Title",
            "**bold** `code` [a](b)",
            "---",
            "> quote",
        ),
        *(
            "- item",
            "  - nested",
            "1. one",
            "    indented",
            "```python",
            "```",
            "~~~",
            "  ```",
            "x" * 150,
        ),
        *(
            "| a | b |",
            "|---|--:|",
            "| 1 | " + "long " * 30 + "|",
            "\ttab",
            "\x1b[31m",
            "x = 1\n" * 130,
        ),
    ]
)
DOCUMENTS = st.lists(LINES, max_size=25).map("\n".join)


def render(source, width=60):
    rows = (
        row
        for piece in Splitter().split(source)
        for row in Markdown(piece).rows(width, PALETTES["dark"])
    )
    return ["".join(segment.text for segment in row.segments).rstrip() for row in rows][1:]


@given(DOCUMENTS, st.lists(st.integers(0, 3000)))
def test_any_chunking_gives_the_same_pieces(source, cuts):
    splitter = Splitter()
    for cut in sorted(cuts):
        splitter.split(source[:cut])
    assert splitter.split(source) == Splitter().split(source)


@given(DOCUMENTS, st.integers(30, 120))
def test_rows_fit_the_width_and_hold_no_control_characters(source, width):
    for line in render(source, width):
        assert cell_len(line) <= width and not re.search(r"[\x00-\x1f]", line)


def test_long_blocks_are_cut_small_without_showing_it():
    code = [f"value_{n} = {n}" if n % 7 else "" for n in range(1, 5001)]
    source = "\n".join(["```python", *code, "```", "", *(f"{n}. item" for n in range(1, 301))])
    assert max(piece.source.count("\n") for piece in Splitter().split(source)) <= 125
    assert [line.strip() for line in render(source)] == [
        *code,
        "",
        *(f"{n}. item" for n in range(1, 301)),
    ]


def test_a_table_wraps_its_cells_or_becomes_a_list():
    table = "| Name | Says |\n|---|--:|\n| a | one two three four |"
    assert render(table, 16) == [
        "Name        Says",
        "────  ──────────",
        "a       one two",
        "      three four",
    ]
    wide = "|" + "column|" * 12 + "\n|" + "-|" * 12 + "\n|" + "value|" * 12
    assert render(wide) == ["column: value"] * 12
