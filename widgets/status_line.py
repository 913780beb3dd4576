"""The user's own lines above the footer, and the links in it."""

from typing import Any

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.strip import Strip

from roost.app.client.footer_links import FooterLinks
from roost.app.client.session import SessionClient
from roost.app.client.status_line import StatusLine
from roost.app.config.env import switch
from roost.widgets.line_widget import LineWidget
from roost.widgets.render.rows import clean, style, truncate
from roost.widgets.status_bar import Chip, StatusBar
from roost.widgets.theming import palette_of, preferences_of

_REVIEW_COLOURS = {
    "approved": "success",
    "pending": "warning",
    "changes_requested": "error",
    "draft": "muted",
}


class StatusLineView(LineWidget):
    def __init__(self, footer: StatusBar) -> None:
        super().__init__()
        self.display = False
        self._footer = footer
        self._session: SessionClient | None = None
        self._line = StatusLine(self._draw)
        self._links = FooterLinks(self.redraw)

    def follow(self, session: SessionClient | None) -> None:
        self._session = session
        if session:
            self._links.follow(session)
            self._line.follow(session, self.screen.size, self._known_here(session))
        else:
            self._links.stop()
            self._line.stop()
        links = (*self._pull(), *(self._link(*link, "accent") for link in self._links.found))
        self._footer.set_extras(links, has_status_line=bool(self._line.command))

    def refollow(self) -> None:
        """The vim mode may have changed."""
        if self._line.command:
            self.follow(self._session)

    def redraw(self) -> None:
        self.follow(self._session)
        super().redraw()

    def on_unmount(self, _: events.Unmount) -> None:
        self._links.stop()
        self._line.stop()

    def _known_here(self, session: SessionClient) -> dict[str, Any]:
        facts: dict[str, Any] = {}
        if mode := session.composer.vim_mode:
            facts["vim"] = {"mode": mode}
        if pull := self._links.pull:
            number = int(pull.label[1:])
            facts["pr"] = {"number": number, "url": pull.url, "review_state": pull.review}
            facts["pr"] |= {"kind": "mr"} if pull.label.startswith("!") else {}
        return facts

    def _pull(self) -> list[Chip]:
        if not (pull := self._links.pull):
            return []
        label = f"{'MR' if pull.label.startswith('!') else 'PR'} {pull.label}"
        word = {"pending": "", "changes_requested": " changes requested"}.get(
            pull.review, f" {pull.review}"
        )
        return [self._link(label + word, pull.url, _REVIEW_COLOURS[pull.review])]

    def _link(self, label: str, url: str, colour: str) -> Chip:
        is_linked = switch(preferences_of(self).settings.env, "FORCE_HYPERLINK", True)
        return ((label, f"{colour} underline link {url}" if is_linked else colour),)

    def _draw(self) -> None:
        self.display = bool(self._line.lines)
        self.styles.height = len(self._line.lines)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        palette, command, lines = palette_of(self), self._line.command, self._line.lines
        margin = Segment(" " * (command.padding if command else 0))
        segments = truncate(
            [margin, *_decoded(lines[y] if y < len(lines) else "")], self.size.width
        )
        base = style(palette.muted, palette.background)
        return Strip(Segment.apply_style(segments, base)).adjust_cell_length(self.size.width, base)


def _decoded(line: str) -> list[Segment]:
    """Colours and links survive. No other escape sequence reaches the terminal."""
    text = Text.from_ansi(line.replace("\a", "\x1b\\"))
    return [
        Segment(
            clean(piece.plain), Style.combine([Style(), *(_safe(s.style) for s in piece.spans)])
        )
        for piece in text.divide(sorted({at for span in text.spans for at in span[:2]}))
    ]


def _safe(look: Style | str) -> Style:
    assert isinstance(look, Style)
    return look if (look.link or "").isprintable() else look.update_link(None)
