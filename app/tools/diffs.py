from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

from roost.app.protocol.dialogs import Diff, Hunk

_CONTEXT = 3


class _Matcher(SequenceMatcher[str]):
    """difflib's grouping on rapidfuzz's matching. difflib's own takes minutes on a lock file."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._texts = old, new

    def get_opcodes(self) -> list[Any]:
        from rapidfuzz.distance import Levenshtein

        steps = Levenshtein.opcodes(*self._texts, score_hint=64)
        runs = ((is_same, list(run)) for is_same, run in groupby(steps, lambda s: s.tag == "equal"))
        return [
            (
                "equal" if is_same else "replace",
                run[0].src_start,
                run[-1].src_end,
                run[0].dest_start,
                run[-1].dest_end,
            )
            for is_same, run in runs
        ]


def diff_of(path: str, old_text: str, new_text: str) -> Diff:
    old, new = _lines(old_text, new_text), _lines(new_text, old_text)
    hunks = []
    for group in _Matcher(old, new).get_grouped_opcodes(_CONTEXT):
        lines: list[str] = []
        for change, old_from, old_to, new_from, new_to in group:
            lines += ((" " if change == "equal" else "-") + line for line in old[old_from:old_to])
            if change != "equal":
                lines += ("+" + line for line in new[new_from:new_to])
        shown = tuple(line.removesuffix("\n") for line in lines)
        hunks.append(Hunk(group[0][1] + 1, group[0][3] + 1, shown))
    return Diff(path, tuple(hunks))


def _lines(text: str, other: str) -> list[str]:
    """Carriage returns are shown only when they are part of the change."""
    if "\r\n" in other:
        text = text.replace("\r\n", "\n")
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + ([last] if last else [])
