from difflib import SequenceMatcher

from roost.app.protocol.dialogs import Diff, Hunk
from roost.app.protocol.text import common_ends

_CONTEXT = 3


def diff_of(path: str, old_text: str, new_text: str) -> Diff:
    old, new = _lines(old_text, new_text), _lines(new_text, old_text)
    # Matching is quadratic at worst, so it gets only the part that differs.
    same_start, same_end = common_ends(old, new)
    skipped, dropped = max(same_start - _CONTEXT, 0), max(same_end - _CONTEXT, 0)
    old, new = old[skipped : len(old) - dropped], new[skipped : len(new) - dropped]
    hunks = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        lines: list[str] = []
        for change, old_from, old_to, new_from, new_to in group:
            lines += ((" " if change == "equal" else "-") + line for line in old[old_from:old_to])
            if change != "equal":
                lines += ("+" + line for line in new[new_from:new_to])
        shown = tuple(line.removesuffix("\n") for line in lines)
        hunks.append(Hunk(skipped + group[0][1] + 1, skipped + group[0][3] + 1, shown))
    return Diff(path, tuple(hunks))


def _lines(text: str, other: str) -> list[str]:
    """Carriage returns are shown only when they are part of the change."""
    if "\r\n" in other:
        text = text.replace("\r\n", "\n")
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + ([last] if last else [])
