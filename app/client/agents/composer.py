"""The input under the list. It has three uses, and keeps the text of each apart."""

import re
import time
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from roost.app.client.agents.dictation import ListDictation
from roost.app.client.agents.intent import Names
from roost.app.client.agents.view import AgentView
from roost.app.client.composing.completion import Item, Offer
from roost.app.client.composing.composer import Composer
from roost.app.client.composing.paths import mentions
from roost.app.client.composing.slash import Listed, offer_commands
from roost.app.protocol.topics.fleet import Row

_MENTION = re.compile(r"(?<!\S)@(\S*)$")
_COMMAND = re.compile(r"/[\w:-]*")
_SECONDS_AFTER_CLEARING = 1
_COMMANDS = (
    Listed(("/model",), "/model <name>", "The model for new sessions, until you quit", True),
    Listed(("/attempts",), "/attempts [count task]", "Try a task several times, or compare them"),
    Listed(("/inbox",), "/inbox", "Answer every waiting question"),
    Listed(("/resume", "/continue"), "/resume", "Bring back a past session"),
    Listed(("/spending",), "/spending", "Show what sessions have cost this week"),
    Listed(("/login",), "/login", "Save an API key or a local server"),
    Listed(("/logout",), "/logout", "Forget it"),
    Listed(("/exit", "/quit"), "/exit", "Quit; sessions keep running"),
)


class Use(NamedTuple):
    purpose: Literal["dispatch", "reply", "rename"] = "dispatch"
    row: str = ""


class ListComposer(Composer):
    def __init__(self, agents: AgentView, on_send: Callable[[str], None]) -> None:
        super().__init__(agents.launch, agents.front_end, "dispatch", "Describe a new task")
        self.use = Use()
        self.dictation = ListDictation(self)
        self._agents = agents
        self._on_send = on_send
        self._set_aside: dict[Use, str] = {}
        self.sources += [self._commands, self._names, mentions(self.launch, agents.service)]

    @property
    def key_contexts(self) -> tuple[str, ...]:
        """The list's keys come before the text's, but after an open menu's."""
        if self.search:
            return super().key_contexts
        menu = ("Autocomplete",) if self.menu.items else ()
        peek = ("Peek",) if self.use.purpose == "reply" else ()
        return *menu, *peek, "Agents", "Chat", "Editing"

    @property
    def has_row(self) -> bool:
        return bool(self._agents.listing.row)

    @property
    def is_being_cleared(self) -> bool:
        """The key that undoes a delete also cuts text, and may be pressed once too often."""
        just_cleared = time.monotonic() - self.emptied_at < _SECONDS_AFTER_CLEARING
        return bool(self.field.text) or (just_cleared and "cut" in self.last_action)

    def send(self, text: str) -> None:
        self._on_send(text)

    def turn_to(self, use: Use, row: Row | None) -> None:
        """A reply that was meant for one session must never go to another, or start a new one."""
        self.hint = _hint(use, row)
        if use != self.use:
            if self.use.purpose != "rename":
                self._set_aside[self.use] = "\n".join(filter(None, (self.parked, self.draft.text)))
            self.use, self.walk = use, None
            self.replace_all(self._set_aside.pop(use, ""))

    def give_back_for(self, use: Use, text: str) -> None:
        if use == self.use:
            self.give_back(text)
        else:
            self._set_aside[use] = "\n".join(filter(None, (text, self._set_aside.get(use))))

    def add_for(self, use: Use, text: str) -> None:
        """Add to the text of a use other than the current one."""
        self._set_aside[use] = " ".join(filter(None, (self._set_aside.get(use), text)))
        self.settle()

    def unsent(self) -> list[str]:
        current = [] if self.use.purpose == "rename" else super().unsent()
        return [*current, *self._set_aside.values()]

    def offer_agents(self) -> None:
        async def agents(_: str) -> Offer:
            names = await self._agents.dispatcher.learn_names()
            return Offer(0, _items(names.agents, "", "agent"))

        self.complete([agents])

    def _commands(self, text: str) -> Offer | None:
        if self.use != Use() or not _COMMAND.fullmatch(text):
            return None
        skills = self._known.skills.items()
        return offer_commands(
            text, (*_COMMANDS, *(Listed((f"/{n}",), f"/{n}", d) for n, d in skills))
        )

    def _names(self, text: str) -> Offer | None:
        if self.use != Use() or not (typed := _MENTION.search(text)):
            return None
        places = {name: place.detail for name, place in self._known.places.items()}
        items = _items(self._known.agents, typed[1], "agent") + _items(places, typed[1], "run in")
        return Offer(typed.start(), items)

    @property
    def _known(self) -> Names:
        return self._agents.dispatcher.names


def _items(described: Mapping[str, str], typed: str, kind: str) -> list[Item]:
    return [
        Item(f"@{name} ", f"@{name}", f"{kind}: {' '.join(description.split())}")
        for name, description in described.items()
        if name.lower().startswith(typed.lower())
    ]


def _hint(use: Use, row: Row | None) -> str:
    if use.purpose == "dispatch" or not row:
        return "Describe a new task"
    if use.purpose == "rename":
        return "A new name, or none to have one made"
    if not row.question:
        return f"Reply to {row.label}"
    # On a short screen, a long question pushes its choices out of sight.
    digits = [
        f"{number} for {choice.action.removeprefix('confirm:')}"
        for number, choice in enumerate(row.question.dialog.choices, 1)
        if choice.action in ("confirm:yes", "confirm:no")
    ]
    return f"{', '.join(digits) if len(digits) > 1 else 'A digit answers'}, or write a reply"
