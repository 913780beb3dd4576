"""Telling the user about the sessions that they are not in."""

from textual.timer import Timer

from roost.app.client.agents.news import agents_hint, news_in, waiting, window_title
from roost.app.client.agents.roster import Change
from roost.app.client.agents.words import total
from roost.app.desktop.switchboard import Switchboard
from roost.keymaps.actions import sign_for
from roost.widgets.row_pane import RowPane
from roost.widgets.status_bar import StatusBar

_FLASH_SECONDS = 4


class Herald:
    def __init__(self, switchboard: Switchboard, footer: StatusBar) -> None:
        self._deck, self._view = switchboard.deck, switchboard.view
        self._footer = footer
        self._fresh: set[str] = set()
        """Rows whose news is only seconds old."""
        self._timer: Timer | None = None
        self._view.roster.watchers.append(self._announce)

    def sync(self) -> None:
        view = self._view
        if self._deck.slot == "list":
            view.front_end.terminal.set_title(window_title(waiting(view.listing.rows)))
            view.front_end.terminal.set_busy(False)
            self._footer.set_total(total(view.listing.rows))
        else:
            rows = list(view.roster.rows.values())
            self._footer.set_total(total(rows) if len(rows) > 1 else "")
        self._show_way_to_others()

    def _show_way_to_others(self) -> None:
        view, current, key = self._view, self._deck.current, sign_for("session:leave")
        values = view.front_end.preferences.settings.values
        if (
            isinstance(current, RowPane)
            and key
            and view.is_allowed
            and (current.is_background or values.left_arrow_opens_agents)
        ):
            others = [row for row in view.roster.rows.values() if row.session != current.session_id]
            fresh = [r for r in others if r.id in self._fresh and not values.prefers_reduced_motion]
            text, colour = agents_hint(waiting(others), sum(row.state == "done" for row in fresh))
            self._footer.set_agents(f"{key} {text}", colour + (" bold" if fresh else ""))
        else:
            self._footer.set_agents("")

    def _announce(self, changes: list[Change]) -> None:
        current = self._deck.current
        own = current.session_id if isinstance(current, RowPane) else ""
        for row, headline in news_in(changes):
            # A foreground session has a terminal of its own to do this.
            if row.is_background and row.session != own and self._view.listing.covers(row):
                self._view.front_end.terminal.notify(headline, row.summary)
                self._fresh.add(row.id)
                if self._timer:
                    self._timer.stop()
                self._timer = self._footer.set_timer(_FLASH_SECONDS, self._fade)
        self.sync()

    def _fade(self) -> None:
        self._fresh.clear()
        self.sync()
