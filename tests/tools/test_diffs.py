import random

from roost.app.tools import diffs
from roost.app.tools.diffs import diff_of


def patched(text, diff):
    old, new, at = text.splitlines(keepends=True), [], 0
    for hunk in diff.hunks:
        new += old[at : hunk.old_start - 1]
        new += (f"{line[1:]}\n" for line in hunk.lines if line[0] != "-")
        at = hunk.old_start - 1 + sum(line[0] != "+" for line in hunk.lines)
    return "".join(new + old[at:])


def test_a_diff_that_is_matched_in_pieces_still_leads_from_old_to_new(monkeypatch):
    monkeypatch.setattr(diffs, "_MOST_MATCHED_LINES", 4)
    dice = random.Random(1)

    def lines(most, kinds):
        return [f"{dice.randrange(kinds)}\n" for _ in range(dice.randrange(most))]

    for kinds in (2, 5, 1000) * 100:
        new = list(old := lines(40, kinds))
        for _ in range(3):
            at = dice.randrange(len(new) + 1)
            new[at : at + dice.randrange(9)] = lines(9, kinds)
        assert patched("".join(old), diff_of("a", "".join(old), "".join(new))) == "".join(new)


def test_far_apart_changes_to_a_long_file_are_shown_alone():
    old = "".join(f"line {n}\n" for n in range(10_000))
    diff = diff_of("a", old, old.replace("line 7\n", "").replace("line 9990\n", "other\n"))
    changed = [line for hunk in diff.hunks for line in hunk.lines if line[0] != " "]
    assert changed == ["-line 7", "-line 9990", "+other"]


def test_a_huge_change_is_counted_whole_and_shown_in_part():
    old = "".join(f"{n} {'old ' * 1000}\n" for n in range(1000))
    diff = diff_of("a", old, old.replace("old", "new"))
    (hunk,) = diff.hunks
    assert (diff.count("+"), diff.count("-")) == (1000, 1000)
    assert sum(map(len, hunk.lines)) < diffs.LONGEST_DIFF + 100
    assert "too long to show" in hunk.lines[-1]
