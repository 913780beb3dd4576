"""A list to choose from or act on, with tabs, a filter and a preview. Front ends only draw it."""

from collections.abc import Awaitable, Callable, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from roost.app.protocol.dialogs import Body

Preview = tuple[Body, ...]


class Item(Struct, frozen=True, dict=True):
    id: str
    label: str
    detail: str = ""
    """Shown at the end of the row."""
    mark: str = ""
    """A word for its state, shown before the label."""
    preview: Preview | Callable[[], Awaitable[Preview]] = ()
    keywords: str = ""
    """More for the filter to match."""
    value: Any = None
    term: str = ""
    """A key or a command, in a column before the label."""
    glimpse: Preview = ()
    """Shown while a `preview` is being made, and in its place where all are read out."""

    @cached_property
    def searchable(self) -> str:
        return f"{self.term} {self.label} {self.detail} {self.keywords}".lower()


class Verb(NamedTuple):
    action: str
    """In the key tables. A verb for `select:accept` takes the place of choosing."""
    label: str
    run: Callable[..., Awaitable[object] | object]
    """It may ask questions, and call the picker's `close`. The tabs are then made again."""
    takes_item: bool = True
    suits: Callable[["Item"], object] = bool
    """Whether it is worth offering for an item."""


class Tab(NamedTuple):
    items: Sequence[Item]
    title: str = ""
    verbs: Sequence[Verb] = ()
    intro: str = ""
    empty: str = "There is nothing here."
    warning: str = ""


class Picked(NamedTuple):
    how: Literal["chosen", "closed", "aborted"]
    item: Item | None = None


class Picker:
    def __init__(
        self,
        title: str,
        tabs: Callable[[], Sequence[Tab]],
        *,
        context: str = "",
        selected: str = "",
        tab: int = 0,
        query: str | None = None,
        holds_changes: bool = False,
        previews_are_evidence: bool = False,
        on_move: Callable[[Item], object] = lambda item: None,
    ) -> None:
        """
        context: the key table that has its verbs.
        query: with one, even empty, typing filters at once; otherwise `/` starts a filter.
        holds_changes: aborting discards something, so it takes two presses.
        previews_are_evidence: a screen reader is given every preview before the list.
        """
        self.title = title
        self.context = context
        self.always_filters = query is not None
        self.query = query or ""
        self.holds_changes = holds_changes
        self.previews_are_evidence = previews_are_evidence
        self.on_change: Callable[[], object] = lambda: None
        self.picked: Picked | None = None
        self.tab_index = tab
        self.index = 0
        self._make_tabs = tabs
        self._on_move = on_move
        self.tabs = tabs()
        self._narrow(selected)

    @property
    def tab(self) -> Tab:
        return self.tabs[self.tab_index]

    @property
    def item(self) -> Item | None:
        return self.items[self.index] if self.items else None

    def verb(self, action: str) -> Verb | None:
        return next((verb for verb in self.tab.verbs if verb.action == action), None)

    def refresh(self) -> None:
        """Make the tabs again, and keep the selection on its item."""
        selected = self.item.id if self.item else ""
        self.tabs = self._make_tabs()
        self._narrow(selected)
        self.on_change()

    def select(self, index: int) -> None:
        self.index = max(0, min(index, len(self.items) - 1))
        if self.item:
            self._on_move(self.item)
        self.on_change()

    def show_tab(self, index: int, selected: str = "") -> None:
        self.tab_index, self.index = index % len(self.tabs), 0
        self._narrow(selected)
        self.select(self.index)

    def filter(self, query: str) -> None:
        self.query = query
        self._narrow("")
        self.select(0)

    def close(self, how: Literal["chosen", "closed", "aborted"] = "closed") -> None:
        self.picked = Picked(how, self.item if how == "chosen" else None)
        self.on_change()

    def _narrow(self, selected: str) -> None:
        words = self.query.lower().split()
        self.items = [
            item for item in self.tab.items if all(word in item.searchable for word in words)
        ]
        if words:
            self.items.sort(
                key=lambda item: [words[0] not in t.lower() for t in (item.term, item.label)]
            )
        nearest = max(0, min(self.index, len(self.items) - 1))
        self.index = next((n for n, item in enumerate(self.items) if item.id == selected), nearest)
