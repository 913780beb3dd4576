"""The Recently blocked tab. Marks do nothing until the dialog closes."""

import json
from typing import Literal

from roost.app.client.picker import Item, Preview, Tab, Verb
from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import Code, Prose
from roost.app.protocol.topics.permissions import ApproveBlocked, CallBlocked, PermissionsView

_UNAPPROVABLE = "This row can't be approved here"
_MIXED = "Only rows marked retry will be sent. Those marked later stay here, unapproved."


class BlockedTab:
    def __init__(self, view: PermissionsView) -> None:
        """`view` is from when the dialog opened, which decides when a retry happens."""
        self._rows = view.blocked
        self._was_working = view.is_working
        self._marks: dict[str, Literal["retry", "later"]] = {}

    def tab(self) -> Tab:
        return Tab(
            [*map(self._item, self._rows)],
            "Recently blocked",
            (
                Verb("select:accept", "approve for later", self._toggle),
                Verb("permissions:retry", "approve and retry", self._mark_for_retry),
            ),
            intro="Approving adds no rule and runs nothing: the agent may try the call again.",
            empty="Auto mode has blocked nothing.",
            warning=_MIXED if len(set(self._marks.values())) > 1 else "",
        )

    def approval(self, session: str) -> ApproveBlocked | None:
        retried = tuple(call for call, mark in self._marks.items() if mark == "retry")
        if not (calls := retried or tuple(self._marks)):
            return None
        return ApproveBlocked(session, calls, bool(retried) and not self._was_working)

    def _item(self, row: CallBlocked) -> Item:
        return Item(
            row.call,
            f"{row.tool}: {row.description}",
            row.why if row.is_whole else _UNAPPROVABLE,
            self._marks.get(row.call, ""),
            _preview(row),
            keywords=str(row.input),
            value=row,
        )

    def _toggle(self, item: Item) -> None:
        if not self._marks.pop(item.id, None):
            self._mark(item, "later")

    def _mark_for_retry(self, item: Item) -> None:
        self._mark(item, "retry")

    def _mark(self, item: Item, mark: Literal["retry", "later"]) -> None:
        if not item.value.is_whole:
            raise RoostError(f"{_UNAPPROVABLE}. Ask for the action in a message instead.")
        self._marks[item.id] = mark


def _preview(row: CallBlocked) -> Preview:
    """The real input, since the row's own words are the model's."""
    rest, shown = dict(row.input), list[Code | Prose]()
    if row.tool == "Bash":
        rest.pop("description", None)
        shown.append(Code(str(rest.pop("command", "")), "bash"))
    if rest or not shown:
        shown.append(Code(json.dumps(rest, indent=2, ensure_ascii=False), "json"))
    if not row.is_whole:
        shown.insert(0, Prose(f"{_UNAPPROVABLE}: this is only part of its input."))
    return (*shown, Prose(row.why))
