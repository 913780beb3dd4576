"""How changes, checks and comments are put into words."""

import re
import time
from collections.abc import Iterable, Sequence

from roost.app.client.agents.words import Phrase
from roost.app.protocol.text import counted
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.topics.landing import LEFT_OUT, FileDiff, FileKind
from roost.app.protocol.topics.review import Comment, Sheet

KINDS: dict[FileKind, Phrase] = {
    "added": ("A", "success"),
    "changed": ("M", "warning"),
    "deleted": ("D", "error"),
    "renamed": ("R", "merged"),
}
_LONGEST_QUOTE = 200
# In a prompt these attach files, and a quoted line is not the user's own words.
_ATTACHING = re.compile(r"(@|\[Image).*", re.DOTALL)


def clock_label(moment: float | None) -> str:
    """Unlike an age, it stays true on a screen that is not redrawn."""
    then = time.localtime(moment)
    return time.strftime("%H:%M" if then[:3] == time.localtime()[:3] else "%b %d %H:%M", then)


def tally(files: Sequence[FileDiff]) -> tuple[Phrase, ...]:
    added, removed = (sum(file.count(sign) for file in files) for sign in "+-")
    sides = ((added, "+", "success"), (removed, "−", "error"))
    return tuple((f" {sign}{count:,}", colour) for count, sign, colour in sides if count)


def totals(files: Sequence[FileDiff]) -> tuple[Phrase, ...]:
    return ((counted(len(files), "file"), "text"), *tally(files))


def plain(phrases: Iterable[Phrase]) -> str:
    return "".join(text for text, _ in phrases).strip()


def check_words(row: Row, sheet: Sheet | None) -> tuple[Phrase, ...]:
    if row.is_checking:
        return (("checking…", "accent"),)
    if not (check := row.check):
        return (("not checked", "muted"),)
    result = ("✗ check failed", "error") if check.failure else ("✓ check passed", "success")
    # Landing checks the rebased files, and then puts those in the worktree.
    if sheet and sheet.look.tree != check.tree and row.landing != "landed":
        return (result[0], "muted"), (" · files changed since", "warning")
    return result, (f" at {clock_label(check.time)}", "muted")


def left_out_words(sheet: Sheet) -> str:
    names = ", ".join(sheet.left_out)
    return f"{LEFT_OUT}: {names}" if names else ""


def place_of(comment: Comment) -> str:
    return f"{comment.path}:{comment.number}" if comment.number else comment.path


def message_of(comments: Iterable[Comment]) -> str:
    parts = ["I have reviewed your changes. Address each of these comments."]
    for comment in sorted(comments, key=lambda comment: (comment.path, comment.number)):
        place = f"`{place_of(comment)}`"
        if comment.line.startswith("-"):
            place += " (a removed line)"
        quote = _ATTACHING.sub("…", comment.line[1:].strip()[:_LONGEST_QUOTE])
        parts.append("\n".join(filter(None, (place, quote and f"> {quote}", comment.text))))
    return "\n\n".join(parts)
