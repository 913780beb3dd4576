"""The rows of the list, in words."""

import time
from collections.abc import Iterator

from roost.app.client.agents import words
from roost.app.client.agents.groups import Entry, Group
from roost.app.client.agents.peek import Peek
from roost.app.line.speech import markdown_lines, output_lines, phrase
from roost.app.protocol.text import counted
from roost.app.protocol.topics.fleet import Row


def entry_line(entry: Entry | None, mark: str) -> str:
    if isinstance(entry, Group):
        return phrase(
            entry.title, counted(len(entry.rows), "session"), "folded" if entry.is_collapsed else ""
        )
    if not isinstance(entry, Row):
        return "No session is listed."
    # Only the first phrase is Roost's own: a model may write the same sign.
    lead, *rest = (text for text, _ in words.summary(entry, with_state=True))
    summary = "".join((lead.replace("⚠", "conflicts with") if entry.conflicts else lead, *rest))
    pulls = " ".join(f"{pull.label} {words.PULL_STATES[pull.state][0]}" for pull in entry.pulls)
    facts = (
        entry.host and f"on {entry.host}",
        "offline" if entry.is_offline else "",
        words.next_run(entry, time.time()),
        words.use(entry),
    )
    return phrase(entry.label, mark, summary, pulls, *facts)


def peek_lines(row: Row, peek: Peek) -> Iterator[str]:
    """Its question, if it has one, is asked after these."""
    yield phrase(row.label, words.state(row)[0], *(note for note, _ in peek.notes))
    yield from output_lines(peek.text) if row.command else markdown_lines(peek.text)
