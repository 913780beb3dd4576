"""The rows' questions, oldest first, with identical requests as one."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from roost.app.protocol.dialogs import Answer, Choice, Code, Dialog, Prose
from roost.app.protocol.requests import Respond
from roost.app.protocol.topics.fleet import Row


class Waiting(NamedTuple):
    dialog: Dialog
    askers: tuple[tuple[Row, int], ...]
    """Each with the id of its question, so that an answer can reach no later one."""

    @property
    def first(self) -> Row:
        return self.askers[0][0]

    @property
    def ticket(self) -> str:
        """It names these very questions."""
        return "+".join(f"{row.id}.{question}" for row, question in self.askers)

    @property
    def names(self) -> str:
        return ", ".join(row.label for row, _ in self.askers)

    @property
    def headline(self) -> str:
        subject = next(iter(self.dialog.body), None)
        is_command = isinstance(subject, Code) and subject.language == "bash"
        return (
            f"$ {subject.text}" if isinstance(subject, Code) and is_command else self.dialog.title
        )

    def choice(self, id: str) -> Choice | None:
        return next((choice for choice in self.dialog.choices if choice.id == id), None)

    def responses(self, answer: Answer) -> list[Respond]:
        return [Respond(row.session, question, answer) for row, question in self.askers]


def waiting_in(rows: Iterable[Row]) -> list[Waiting]:
    groups: dict[Hashable, Waiting] = {}
    for row in sorted(rows, key=lambda row: row.blocked_since or 0):
        if question := row.question:
            key = _essence(row, question.dialog)
            dialog, askers = groups.get(key) or (question.dialog, ())
            groups[key] = Waiting(dialog, (*askers, (row, question.id)))
    return list(groups.values())


def _essence(row: Row, dialog: Dialog) -> Hashable:
    """Two agents' own descriptions of one command may differ; nothing else may."""
    is_command = dialog.explainable
    body = tuple(part for part in dialog.body if not (is_command and isinstance(part, Prose)))
    place = row.repository or row.directory
    return row.host, place, dialog.title, body, dialog.choices, dialog.reason, dialog.file
