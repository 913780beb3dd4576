"""The input under the list has three uses, and keeps the text of each apart."""

from typing import Literal, NamedTuple

from roost.app.protocol.topics.fleet import Row

Purpose = Literal["dispatch", "reply", "rename"]


class Use(NamedTuple):
    purpose: Purpose = "dispatch"
    row: str = ""


class Drafts:
    """A reply that was meant for one session must never go to another, or start a new one."""

    def __init__(self) -> None:
        self.use = Use()
        self._kept: dict[Use, str] = {}

    def switch(self, use: Use, text: str) -> str:
        """Keep `text` for the present use, and give what was kept for the next."""
        if self.use.purpose != "rename":
            self._kept[self.use] = text
        self.use = use
        return self._kept.pop(use, "")

    def give_back(self, use: Use, text: str) -> None:
        self._kept[use] = "\n".join(filter(None, (text, self._kept.get(use))))


def hint_for(purpose: Purpose, row: Row | None) -> str:
    if purpose == "dispatch" or not row:
        return "Describe a new task"
    if purpose == "rename":
        return "A new name; empty to have one made"
    return "A digit answers, or write a reply" if row.question else f"Reply to {row.label}"
