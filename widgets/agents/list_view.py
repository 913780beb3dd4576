"""The list: one widget that draws the lines in sight, however many sessions there are."""

import time
from collections.abc import Callable
from itertools import islice

from rich.cells import cell_len
from textual import events
from textual.geometry import Offset, Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

import roost
from roost.app.client.agents import words
from roost.app.client.agents.groups import Entry, Group, key_of
from roost.app.client.agents.view import AgentView
from roost.app.client.labels import banner_folder
from roost.app.protocol.text import counted
from roost.app.protocol.topics.fleet import Row
from roost.keymaps.actions import key_for
from roost.widgets.agents.lines import (
    ListLine,
    RowLook,
    group_lines,
    more_lines,
    row_lines,
    strip_of,
)
from roost.widgets.canvas import Canvas, differences
from roost.widgets.render.parts import Span
from roost.widgets.row_view import own_strips
from roost.widgets.theming import palette_of

_FRAME_SECONDS = 0.5
_ONE_LINE_FROM_WIDTH = 64
_FULL_HEADER_FROM_HEIGHT = 14
_WIDEST_NAME = 32
_TELLING_NAME = 20


class AgentList(Canvas):
    class Clicked(Message):
        def __init__(self, key: str, is_double: bool) -> None:
            super().__init__()
            self.key = key
            self.is_double = is_double

    def __init__(self, view: AgentView) -> None:
        super().__init__()
        self.view = view
        self.has_keys = False
        self.on_tick: Callable[[], None] = lambda: None
        self._lines: list[tuple[str, ListLine]] = []
        self._top = 0
        self._laid_out_for = Size()
        self._hovered = ""
        self._has_two_lines = False
        self._timer: Timer | None = None

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.refresh())

    def on_resize(self) -> None:
        self.regroup()

    def render_lines(self, crop: Region) -> list[Strip]:
        # A Resize event comes after the first paint, or not at all for a pane that was hidden.
        if self.size != self._laid_out_for:
            self.regroup()
        return own_strips(self, crop)

    def regroup(self) -> None:
        """Call when rows have changed. `redraw` is enough when only the selection has."""
        listing, self._laid_out_for = self.view.listing, self.size
        room = listing.height = self.size.height - len(self._header())
        listing.refresh()
        groups = sum(isinstance(entry, Group) for entry in listing.entries)
        # Judged by the pane, so that opening the peek panel does not change the rows' shape.
        spare = (
            self.parent.size.height - 6 if isinstance(self.parent, Widget) else room
        ) - 2 * groups
        self._has_two_lines = (
            self.size.width < _ONE_LINE_FROM_WIDTH and 2 * len(listing.rows) <= spare
        )
        self.redraw()

    def rest(self) -> None:
        if self._timer:
            self._timer.stop()

    def redraw(self) -> None:
        self.rest()
        if not (self.size.height and self.parent and self.parent.display):
            return
        before, header = self._lines, self._header()
        self._lines = [("", line) for line in header] + self._body(self.size.height - len(header))
        self.repaint(differences(before, self._lines))
        if seconds := self._next_change():
            self._timer = self.set_timer(seconds, self._tick)

    @property
    def highlighted(self) -> Offset | None:
        rows = (y for y, (_, line) in enumerate(self._lines) if line.bar)
        return next((self.content_region.offset + Offset(0, y) for y in rows), None)

    def _tick(self) -> None:
        self.redraw()
        self.on_tick()

    @property
    def is_still(self) -> bool:
        return self.view.front_end.preferences.settings.values.prefers_reduced_motion

    def _next_change(self) -> float | None:
        """Only what is in sight and moving wakes the screen."""
        rows = self.view.roster.rows
        running = [rows[key] for key, _ in self._lines if key in rows and not rows[key].ended]
        is_moving = not self.is_still and any(row.state == "working" for row in running)
        if is_moving or self.view.deleter.confirmation.pending(time.monotonic()):
            return _FRAME_SECONDS
        starts = [row.created for row in running]
        starts += filter(None, (row.blocked_since for row in running))
        steps = [words.clock_step(time.time() - start) for start in starts]
        sleeps = (rows[key].sleep for key, _ in self._lines if key in rows)
        waits = (sleep.due - time.time() for sleep in sleeps if sleep and sleep.due)
        steps += (1 if wait < 120 else wait % 60 + 0.1 for wait in waits)
        return min(steps, default=None)

    def _header(self) -> list[ListLine]:
        view = self.view
        folder = banner_folder(view.launch, view.launch.directory)
        folder = f"@{view.launch.host}" if view.launch.host else folder
        title: tuple[Span, ...] = (("Roost", "accent bold"), (f" {roost.__version__}", "muted"))
        facts = (f" · {view.dispatcher.model_label} · {folder}".removesuffix(" · "), "muted")
        counts = [s for count in words.counts(view.listing.rows) for s in ((" · ", "muted"), count)]
        notice = [ListLine(((view.notice, "accent"),))] if view.notice else []
        if not notice and (problems := view.roster.problems):
            counts[:0] = [
                (" · ", "muted"),
                (f"{counted(len(problems), 'host')} offline", "warning"),
            ]
            if self.size.height >= _FULL_HEADER_FROM_HEIGHT:
                notice = [ListLine(((" ".join(problems), "warning"),))]
        if self.size.height < _FULL_HEADER_FROM_HEIGHT:
            return notice or [ListLine((*title, *counts, facts))]
        tally = ListLine(tuple(counts[1:]) or (("No sessions yet", "muted"),))
        return [ListLine((*title, facts)), tally, *(notice or [ListLine()])]

    def _body(self, height: int) -> list[tuple[str, ListLine]]:
        listing = self.view.listing
        if not listing.entries:
            return [("", ListLine((("No session matches.", "muted"),)))]
        self._scroll_to_selection(height)
        look, lines = self._look(height), list[tuple[str, ListLine]]()
        for place in range(self._top, min(self._top + height, len(listing.entries))):
            entry = listing.entries[place]
            if isinstance(entry, Group) and place > self._top:
                lines.append(("", ListLine()))
            key, is_selected = key_of(entry), entry is listing.selected
            bar = ("accent" if self.has_keys else "muted") * is_selected
            is_tinted = (is_selected and self.has_keys) or key == self._hovered
            for line in self._entry_lines(entry, look, is_selected):
                lines.append((key, line._replace(bar=bar, is_tinted=is_tinted)))
        return lines[:height]

    def _scroll_to_selection(self, height: int) -> None:
        entries, place = self.view.listing.entries, self.view.listing.place

        def highest_top(last: int) -> int:
            used = 0
            for top in range(last, -1, -1):
                if (used := used + self._height_of(entries[top], top)) > height:
                    return min(top + 1, last)
            return 0

        # One entry of context on each side, so that a group's title comes into view with it.
        end = len(entries) - 1
        top = max(min(self._top, place - 1, highest_top(end)), highest_top(min(place + 1, end)))
        self._top = min(top, place)

    def _height_of(self, entry: Entry, place: int) -> int:
        if isinstance(entry, Group):
            return 1 + bool(place)
        return 1 + (self._has_two_lines and isinstance(entry, Row))

    def _look(self, height: int) -> RowLook:
        listing, width, now = self.view.listing, self.size.width, time.time()
        near = islice(listing.entries, self._top, self._top + height)
        longest = max((cell_len(e.label) for e in near if isinstance(e, Row)), default=0)
        # With room for neither, the name is worth more than the summary.
        share = max(width // 3, min(width // 2, _TELLING_NAME))
        return RowLook(
            width,
            name_width=min(longest, _WIDEST_NAME, share),
            has_two_lines=self._has_two_lines,
            with_state=listing.is_by_directory,
            with_links=self.view.launch.env.get("FORCE_HYPERLINK") != "0",
            now=now,
            age_width=8 if any(row.is_sleeping for row in listing.rows) else 5,
            frame=0 if self.is_still else int(now / _FRAME_SECONDS),
        )

    def _entry_lines(self, entry: Entry, look: RowLook, is_selected: bool) -> list[ListLine]:
        if not isinstance(entry, Row):
            return group_lines(entry) if isinstance(entry, Group) else more_lines(entry)
        is_doomed = self.view.deleter.confirmation.pending(time.monotonic()) == entry.id
        return row_lines(
            entry,
            look,
            is_bold=is_selected or entry.id == self.view.origin,
            warning=f"{key_for('agents:stop')} again to delete" if is_doomed else "",
        )

    def render_line(self, y: int) -> Strip:
        line = self._lines[y][1] if y < len(self._lines) else ListLine()
        return strip_of(line, self._laid_out_for.width, palette_of(self))

    def _key_at(self, event: events.MouseEvent) -> str:
        return self._lines[event.y][0] if 0 <= event.y < len(self._lines) else ""

    def _hover(self, key: str) -> None:
        if key != self._hovered:
            self._hovered = key
            self.redraw()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._hover(self._key_at(event))

    def on_leave(self) -> None:
        self._hover("")

    def on_click(self, event: events.Click) -> None:
        if key := self._key_at(event):
            self.post_message(self.Clicked(key, event.chain > 1))
