"""In the list of sessions. It has the desktop's keys, and each says what it did."""

import time
from collections.abc import Awaitable, Callable
from functools import partial

from roost.app.client.agents import words
from roost.app.client.agents.composer import ListComposer, Use
from roost.app.client.agents.groups import Entry
from roost.app.client.agents.peek import peek_at, suggestions
from roost.app.client.labels import MODE_LABELS
from roost.app.client.resources import measure
from roost.app.config.errors import RoostError
from roost.app.line.input_line import Line
from roost.app.line.place import LISTENING_SECONDS, Navigator, Place
from roost.app.line.row_actions import RowActions
from roost.app.line.row_words import entry_line, peek_lines
from roost.app.line.speech import phrase, worded
from roost.app.protocol.topics.fleet import Row
from roost.keymaps.actions import BINDINGS, key_for

_PAGE = 10
_HINTS = {"next": "moves", "open": "opens", "peek": "peeks", "stop": "stops"}


class ListPlace(Place):
    composer: ListComposer

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator, ListComposer(navigator.view, self._send))
        view, self.listing = self.view, self.view.listing
        self._rows = rows = RowActions(self.stage, view)
        self._numbered: list[str] = []
        """A row keeps its number until the list is read again."""
        self._opens_what_it_starts = self._has_explained = False
        view.deleter.confirmation.seconds = LISTENING_SECONDS
        on_empty_line: dict[str, Callable[[Row], object]] = {
            "agents:open": self._open,
            "agents:openBeside": self._open,
            "agents:peek": self._peek,
            "agents:moveUp": partial(rows.reorder, -1),
            "agents:moveDown": partial(rows.reorder, 1),
        }
        on_row: dict[str, Callable[[Row], object]] = {
            "agents:pin": rows.pin,
            "agents:rename": rows.rename,
        }
        self.actions |= {
            name: partial(self._with_row, act, name in on_empty_line)
            for name, act in (on_empty_line | on_row).items()
        }
        steps = {"previous": -1, "next": 1, "pageUp": -_PAGE, "pageDown": _PAGE}
        self.actions |= {f"agents:{name}": partial(self._move, n) for name, n in steps.items()}
        self.actions |= {
            "agents:accept": self._accept,
            "agents:startAndOpen": self._start_and_open,
            "agents:openNth": self._open_nth,
            "agents:suggest": self._suggest,
            "agents:stop": rows.stop,
            "agents:land": rows.land,
            "agents:restore": self._restore,
            "agents:group": self._group,
            "agents:back": self._back,
            "chat:cycleMode": self._cycle_mode,
        }
        self.composer.open()

    def line(self) -> Line:
        row = self._peeked
        self.label = f"reply to {phrase(row.label)}: " if row else "task: "
        return Line() if self.errands and not self.has_text else super().line()

    async def enter(self) -> None:
        self.flash(self.view.notice)
        self.view.notice = ""
        self.describe()
        if not self._has_explained:
            self._has_explained = True
            keys = ", ".join(f"{key_for(f'agents:{name}')} {v}" for name, v in _HINTS.items())
            self.flash(f"Type a task, or a number to open. {keys}, {key_for('app:help')} helps.")
        self.stage.run(self.view.dispatcher.prepare_completion())

    def describe(self) -> None:
        listing = self.listing
        listing.refresh()
        self._numbered = [entry.id for entry in listing.entries if isinstance(entry, Row)]
        counts = phrase(
            *(text for text, _ in words.counts(listing.rows)), words.total(listing.rows)
        )
        self.flash(f"Agents: {counts or 'no sessions yet'}")
        if listing.rows:
            for entry in listing.entries:
                self.flash(self._line_for(entry, is_marked=entry is listing.selected))

    def introduce(self, rows: list[Row]) -> None:
        """They came after the list was read out."""
        self.listing.refresh()
        self.console.mention(*map(self._line_for, filter(self.listing.covers, rows)))

    @property
    def _peeked(self) -> Row | None:
        return self.view.roster.rows.get(self.composer.use.row)

    @property
    def _is_writing(self) -> bool:
        """A filter does not count: its purpose is to pick a row."""
        self.listing.narrow("" if self._peeked else self.composer.text)
        self.listing.refresh()
        return self.has_text and not self.listing.filter

    def _line_for(self, entry: Entry | None, *, is_marked: bool = False) -> str:
        if isinstance(entry, Row) and entry.id not in self._numbered:
            self._numbered.append(entry.id)
        number = f"{self._numbered.index(entry.id) + 1}. " if isinstance(entry, Row) else ""
        return number + entry_line(entry, "selected" if is_marked else "")

    def _read_selection(self) -> None:
        self.listing.refresh()
        line, row = self._line_for(self.listing.selected), self.listing.row
        name = phrase(row.label, words.STATES[row.state][0]) if row else ""
        self.point_at(line, f"{line.partition(' ')[0]} {name}" if row else line)

    def _with_row(self, act: Callable[[Row], object], needs_empty_line: bool) -> object:
        is_writing, row = self._is_writing, self.listing.row
        return False if not row or (is_writing and needs_empty_line) else act(row)

    def _move(self, steps: int) -> bool:
        if self._is_writing and "\n" in self.composer.text:
            return False
        self.composer.turn_to(Use(), None)
        self.listing.move(steps)
        self.view.deleter.confirmation.cancel(time.monotonic())
        self._read_selection()
        return True

    def _accept(self) -> object:
        text = self.composer.text.strip()
        if text.isdecimal() and not self._peeked:
            self.console.keep(self.line())
            self.composer.replace_all("")
            ids = {str(number): key for number, key in enumerate(self._numbered, 1)}
            if not (row := self.view.roster.rows.get(ids.get(text, ""))):
                raise RoostError(f"There is no number {text}.")
            return self._open(row)
        if self._is_writing:
            return False
        if row := self.listing.row:
            return self._open(row)
        self.listing.toggle()
        self._read_selection()
        return True

    def _open(self, row: Row) -> Awaitable[None]:
        return self.view.opening(row, lambda: self.navigator.attach(row))

    def _open_nth(self) -> object:
        keys = BINDINGS.keys_for("agents:openNth")
        row = self.stage.key in keys and self.listing.nth_in_directory(
            keys.index(self.stage.key) + 1
        )
        return self._open(row) if row else None

    def _start_and_open(self) -> None:
        self._opens_what_it_starts = True
        self.do("chat:submit")
        self._opens_what_it_starts = False

    def _send(self, text: str) -> None:
        self.submit(text)
        self.run(self._deliver(self.composer.use, text, self._opens_what_it_starts))

    async def _deliver(self, use: Use, text: str, then_open: bool) -> None:
        view = self.view
        try:
            if use == Use():
                outcome = await view.dispatch(text)
            elif row := view.roster.rows.get(use.row):
                outcome = await view.reply(row, text) or f"Sent to {row.label}."
                self.composer.turn_to(Use(), None)
            else:
                raise RoostError("That session has gone.")
        except (RoostError, OSError):
            self.composer.give_back_for(use, text)
            raise
        if isinstance(outcome, str):
            self.flash(outcome)
        elif then_open:
            await self.navigator.attach(outcome)
        else:
            self.flash(f"Started {self._line_for(outcome)}")

    async def _peek(self, row: Row) -> None:
        view = self.view
        if self._peeked:
            self.composer.turn_to(Use(), None)
            return
        resources = await measure(view.service, row)
        self.console.say(*peek_lines(row, peek_at(row, view.launch.paths, time.time(), resources)))
        if row.question:
            await self._rows.answer(row, row.question)
        else:
            self.composer.turn_to(Use("reply", row.id), row)

    def _suggest(self) -> object:
        if self.has_text:
            return False
        if row := self._peeked:
            self.composer.replace_all(next(iter(suggestions(row)), ""))
        else:
            self.composer.offer_agents()
        return self.do("chat:complete") if not self.has_text else True

    def _restore(self) -> object:
        if self.composer.is_being_cleared:
            return False
        return self.stage.tell_result(self.view.restore())

    def _group(self) -> None:
        self.listing.is_by_directory ^= True
        self.describe()

    def _cycle_mode(self) -> None:
        dispatcher = self.view.dispatcher
        dispatcher.cycle_mode()
        mode = MODE_LABELS[dispatcher.launch.flags.permission_mode or "default"]
        self.flash(f"[{worded(mode)}] for new sessions")

    def _back(self) -> object:
        composer = self.composer
        if self.view.deleter.confirmation.cancel(time.monotonic()):
            self.flash("Not deleted.")
        elif composer.use != Use():
            composer.turn_to(Use(), None)
        elif composer.vim and composer.vim.escape():
            composer.settle()
        elif not self.cancel():
            return self.navigator.go_back()
        return True
