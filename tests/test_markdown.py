import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from roost.app.client.pieces import Piece, Splitter
from roost.app.line.speech import body_lines
from roost.app.protocol.dialogs import Diff, Hunk, markdown_to_approve
from roost.themes.palettes import PALETTES
from roost.widgets.render.bodies import body_parts
from roost.widgets.render.parts import Markdown
from roost.widgets.selection import Point, Selection
from roost.widgets.viewport import Place, Viewport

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
            "A sentence. " * 400,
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


@given(DOCUMENTS, st.lists(st.integers(0, 12_000)))
def test_any_chunking_gives_the_same_pieces(source, cuts):
    splitter, whole = Splitter(), Splitter().split(source)
    for cut in sorted(cuts):
        *settled, _ = splitter.split(source[:cut])
        assert settled == whole[: len(settled)]
    assert splitter.split(source) == whole


BLOCKS = st.sampled_from(
    [
        "# Title",
        "Some **bold** and `code`,\non two lines.",
        "- one\n- two\n  - nested",
        "1. one\n\n   more\n2. two",
        "1. Run:\n   ```sh\n   make\n\n   - test\n   ```",
        "```python\nx = 1\n\n# no title\n```",
        "````\n```\n\n*inner*\n```\n````",
        "~~~\n" + "*x*\n\n" * 20 + "~~~",
        "> quote\n>\n> - item",
        "| a | b |\n|---|---|\n| 1 | 2 |",
        "    *code*\n\n    more",
        "Title\n=====",
    ]
)


@given(st.lists(BLOCKS, max_size=10), st.sampled_from(["\n\n", "\n\n\n", "\r\n\r\n"]))
def test_the_pieces_read_as_the_whole_would(blocks, gap):
    whole = Markdown(Piece(source := gap.join(blocks))).rows(60, PALETTES["dark"])
    lines = ("".join(segment.text for segment in row.segments).rstrip() for row in whole)
    assert [*filter(None, render(source))] == [*filter(None, lines)]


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


@pytest.mark.parametrize(
    "source",
    [
        "1. Do this:\n   ```python\n" + "   x = 1\n\n" * 200 + "   ```\n2. Then this",
        "- ```\n" + "  x = 1\n" * 300 + "  ```",
        "9. top\n   - middle\n"
        + "".join(f"     {n}. *deep*\n" for n in range(1, 300))
        + "10. next",
        "    indented code\n" * 300,
        ("1. top\n" + "   1. inner\n" * 7) * 9,
    ],
    ids=["code in a list", "code as an item", "nested lists", "indented code", "all ones"],
)
def test_so_are_long_blocks_inside_others(source):
    assert max(piece.source.count("\n") for piece in Splitter().split(source)) <= 125
    whole = Markdown(Piece(source)).rows(60, PALETTES["dark"])
    assert render(source) == ["".join(s.text for s in row.segments).rstrip() for row in whole][1:]


@pytest.mark.parametrize("around", ["{}", "> {}", "```\n{}\n```", "    {}"])
@pytest.mark.parametrize("line", ["A sentence. " * 1500, "日本語" * 5000], ids=["words", "CJK"])
def test_an_enormous_line_is_cut_small_and_copied_whole(around, line):
    pieces = Splitter().split(around.format(line))
    assert max(len(piece.source) for piece in pieces) < 4100
    parts = [*map(Markdown, pieces)]
    document = SimpleNamespace(sections=range(1), parts=lambda _: parts)
    viewport = Viewport(document, PALETTES["dark"], 0)
    viewport.width = 60
    everything = Selection(Point(Place(0), 0), Point(Place(1), 0))
    assert everything.text(viewport) == line.strip()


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


def drawn(*body, width=40):
    rows = (row for part in body_parts(body) for row in part.rows(width, PALETTES["dark"]))
    return ["".join(segment.text for segment in row.segments).strip() for row in rows]


def test_a_plan_is_rendered_except_where_that_would_hide_something():
    plan = "# Plan\n\n- **Do**\u200b it\n\n```sh\nmake\n```"
    assert drawn(markdown_to_approve(plan)) == ["Plan", "", "• Do<U+200B> it", "", "make"]
    usual = "## Steps\n\n1. **Edit** `__init__.py`: [why](a.md)\n1. Test\n\n---\n\n|a|\n|:-|\n|b|"
    assert not {"#", "*", "`", "|"} & set("".join(drawn(markdown_to_approve(usual))))
    assert next(body_lines([markdown_to_approve(usual)])) == "heading: Steps"


@pytest.mark.parametrize(
    ("plan", "at_stake"),
    [
        ('[docs](x "and push")', "and push"),
        ("|a|\n|-|\n|b|5000|", "5000"),
        ("|a|\n|-|\n|b|~~~push", "push"),
        ("```sh and push\nmake\n```", "and push"),
        ("```then_push\nmake\n```", "then_push"),
        ("rm -r *test*", "*test*"),
        ("Delete **/build/**", "**/build/**"),
        ("Empty __init__.py", "__init__.py"),
        ("Do ~~not~~ push", "~~not~~"),
        ("Unseen&#917616;", "&#917616;"),
    ],
)
def test_a_plan_loses_no_word_or_sign_on_either_front_end(plan, at_stake):
    assert drawn(markdown_to_approve(plan)) == plan.split("\n")
    assert at_stake in " ".join(body_lines([markdown_to_approve(plan)]))


def test_a_diff_wraps_between_words_where_it_can():
    lines = ("+not counting any styling codes", "+self.formatter.write_usage()", "+" + "x" * 30)
    assert drawn(Diff("a.py", (Hunk(1, 1, lines),)), width=26) == [
        *("1 + not counting any", "styling codes"),
        *("2 + self.formatter.", "write_usage()"),
        *("3 + " + "x" * 21, "x" * 9),
    ]
