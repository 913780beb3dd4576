"""A look at one session without attaching to it, and the answers that it can be given there."""

from collections.abc import Iterable
from typing import NamedTuple

from roost.app.client.agents.words import (
    PULL_STATES,
    Phrase,
    has_work_to_land,
    landing_notes,
    next_run,
    place,
    use,
)
from roost.app.client.labels import duration_label
from roost.app.config.paths import Paths
from roost.app.protocol.dialogs import Answer, Body, Choice, Dialog, Prose
from roost.app.protocol.text import counted
from roost.app.protocol.topics.fleet import Row
from roost.keymaps.actions import key_for


class Peek(NamedTuple):
    question: str = ""
    body: tuple[Body, ...] = ()
    text: str = ""
    """The result or the status, when there is no question."""
    notes: tuple[Phrase, ...] = ()
    choices: tuple[str, ...] = ()


def peek_at(row: Row, paths: Paths, now: float, resources: Iterable[str] = ()) -> Peek:
    notes: list[Phrase] = [
        (f"{pull.label} {PULL_STATES[pull.state][0]} · {pull.url}", PULL_STATES[pull.state][1])
        for pull in row.pulls
    ]
    notes += landing_notes(row)
    if has_work_to_land(row):
        keys = f"{key_for('app:changes')} to review, {key_for('agents:land')} to land"
        notes.append((f"{counted(row.files_to_land, 'file')} changed: {keys}", "accent"))
    if row.not_deleted:
        notes.append((f"not deleted: {row.not_deleted}", "error"))
    notes += ((f"saved reply: {reply}", "muted") for reply in row.saved_replies)
    if row.state == "blocked" and row.blocked_since:
        notes.append((f"waiting {duration_label(now - row.blocked_since)}", "warning"))
    where = place(row, paths)
    notes.append((f"{where} on {row.branch}" if row.branch else where, "muted"))
    notes += ((line, "muted") for line in (next_run(row, now), use(row), *resources) if line)
    if not row.question:
        is_status = row.is_active and not row.command
        text = row.summary if is_status else row.detail or row.summary
        return Peek(text=text or "Nothing yet.", notes=tuple(notes))
    dialog = row.question.dialog
    body = (*dialog.body, *((Prose(dialog.reason),) if dialog.reason else ()))
    return Peek(dialog.title, body, "", tuple(notes), tuple(c.label for c in dialog.choices))


def numbered_answer(dialog: Dialog, number: int) -> Answer | None:
    """None if that choice takes more than a digit: a field to fill in, or boxes to tick."""
    choice = dialog.choices[number - 1]
    has_boxes = any(other.ticked is not None for other in dialog.choices)
    if has_boxes or not all(field.value for field in choice.fields):
        return None
    return Answer(choice.id, values={field.name: field.value for field in choice.fields})


def written_answer(dialog: Dialog, text: str) -> Answer | None:
    """Words never approve anything. They fill in an open answer, or they explain a refusal."""
    if refusal := next(filter(_is_refusal, dialog.choices), None):
        return Answer(refusal.id, text)
    for choice in dialog.choices:
        if len(choice.fields) == 1 and not choice.fields[0].value:
            return Answer(choice.id, values={choice.fields[0].name: text})
    return None


def suggestions(row: Row) -> list[str]:
    """Replies for Tab to fill in, one after another."""
    if not row.question:
        return ["Continue where you left off."] if row.state in ("failed", "stopped") else []
    choices = row.question.dialog.choices
    if any(map(_is_refusal, choices)):
        return []
    return [choice.label for choice in choices if not choice.fields]


def _is_refusal(choice: Choice) -> bool:
    return choice.action == "confirm:no" and choice.takes_comment
