from collections.abc import Iterable

from textual.content import Content

_GAP = "   "


def hint_rows(hints: Iterable[Content], width: int) -> Content:
    """Textual would break a row anywhere, even between a key and its verb."""
    rows: list[Content] = []
    for hint in hints:
        if rows and rows[-1].cell_length + len(_GAP) + hint.cell_length <= width:
            rows[-1] = Content.assemble(rows[-1], _GAP, hint)
        else:
            rows.append(hint)
    return Content("\n").join(rows)
