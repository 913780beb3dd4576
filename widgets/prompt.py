"""Where the user writes. It draws a `Composer` and hands it the keys."""

import time
from collections.abc import Awaitable, Callable
from itertools import groupby

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.actions import SkipAction
from textual.geometry import Offset
from textual.message import Message
from textual.screen import Screen
from textual.strip import Strip

from roost.app.client.composing.composer import HANDLERS, Composer
from roost.app.client.composing.rows import Cell, Row
from roost.app.client.dictating.talk_key import WIDE_SPACE
from roost.app.config.errors import RoostError
from roost.app.protocol.text import printable
from roost.themes.custom import parse_colour
from roost.themes.palettes import Palette
from roost.widgets.canvas import Canvas, differences
from roost.widgets.keys import method_for, perform
from roost.widgets.pane import Pane
from roost.widgets.render.rows import style, truncate
from roost.widgets.theming import palette_of

_MOST_ROWS = 10
_SIGN_WIDTH = 2


class Prompt(Canvas, can_focus=True, inherit_bindings=False):
    class Submitted(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    class Changed(Message):
        """The draft, the vim mode, or whether it is being dictated."""

    def __init__(self, composer: Composer) -> None:
        super().__init__()
        self.composer = composer
        self.typed_at = 0.0
        self.on_shown: Callable[[], None] = lambda: None
        """For what is drawn around it."""
        self._rows: list[Row] = []
        self._drawn: list[object] = []
        self._announced = ("", "", False)
        self._hinted = composer.key_contexts
        composer.view = self

    @property
    def key_contexts(self) -> tuple[str, ...]:
        return self.composer.key_contexts

    @property
    def text(self) -> str:
        return self.composer.text

    @property
    def has_text(self) -> bool:
        return bool(self.composer.draft.text)

    @property
    def last_key(self) -> float:
        """Speaking counts as typing, or the Enter that ends it could approve a question."""
        return time.monotonic() if self.composer.dictation.recording else self.typed_at

    @property
    def selected_text(self) -> str:
        composer = self.composer
        return composer.attachments.expanded(composer.field.text[slice(*composer.selection)])

    def replace_all(self, text: str) -> None:
        self.composer.replace_all(text)

    def give_back(self, text: str) -> None:
        self.composer.give_back(text)

    def take_focus(self, screen: Screen[object]) -> None:
        screen.set_focus(self, scroll_visible=False)

    def take_key(self, key: events.Key) -> None:
        self.post_message(key.copy())

    def on_mount(self) -> None:
        self.composer.open()

    def on_unmount(self) -> None:
        self.composer.close()

    def intercept_key(self, key: str, event: events.Key) -> bool:
        talk_key = self.composer.dictation.key
        if is_taken := talk_key.intercept(key, event.character or "", event.time):
            self.typed_at = time.monotonic()
        return is_taken

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        """On an empty prompt a character may be a key of its own, as `?` is."""
        composer = self.composer
        is_writing = (
            composer.draft.text or composer.search or (composer.vim and composer.vim.pending)
        )
        return bool(character and is_writing)

    def on_key(self, event: events.Key) -> None:
        self.typed_at, held = time.monotonic(), event.key.removeprefix("alt+")
        if held != event.key and len(held) == 1 and (vim := self.composer.vim):
            # A terminal cannot tell Alt from a key that comes right after Esc.
            vim.escape()
            self.composer.type(held)
        elif event.character and (event.is_printable or event.character == WIDE_SPACE):
            self.composer.type(event.character)
        else:
            return
        event.stop()

    def on_paste(self, event: events.Paste) -> None:
        self.typed_at = time.monotonic()
        event.stop()
        self.composer.paste(event.text)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.capture_mouse()
        self._point_at(event, selecting=event.shift)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._point_at(event, selecting=True)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _point_at(self, event: events.MouseEvent, *, selecting: bool) -> None:
        x, y = event.get_content_offset_capture(self)
        row = self._rows[max(0, min(y, len(self._rows) - 1))]
        self.composer.field.move(row.at_column(x - _SIGN_WIDTH), selecting=selecting)
        self.composer.settle()

    def on_resize(self) -> None:
        if self.size.width:
            self.composer.width = max(self.size.width - _SIGN_WIDTH, 4)
            self.show_draft()

    def show_draft(self) -> None:
        dictation = self.composer.dictation
        # Reading another window while speaking is fine.
        if dictation.is_listening and self.app.app_focus and self.app.focused is not self:
            dictation.lose_keys()
        composer, height = self.composer, len(self._rows)
        rows, cursor = composer.rows, composer.field.cursor
        start = rows.at(cursor).start
        self._rows = rows.around(cursor, sum(row.start < start for row in self._rows), _MOST_ROWS)
        if len(self._rows) != height:
            self.styles.height = len(self._rows)
        self._refresh_changed_rows()
        self.on_shown()
        state = composer.draft.text, composer.vim_mode, bool(composer.dictation.recording)
        if state != self._announced:
            self._announced = state
            self.post_message(self.Changed())
        if composer.key_contexts != self._hinted:
            self._hinted = composer.key_contexts
            self.post_message(Pane.Synced())

    def _refresh_changed_rows(self) -> None:
        composer, before = self.composer, self._drawn
        cursor, (start, end) = composer.field.cursor, composer.selection
        shared = start < end, self._sign(), composer.placeholder
        self._drawn = [
            (row.cells, row.start <= cursor <= row.end and (cursor - row.start,), shared)
            for row in self._rows
        ]
        is_plain = start == end and not composer.settings.spellcheck.enabled
        if is_plain and len(before) == len(self._drawn):
            self.repaint(differences(before, self._drawn))
        else:
            self.refresh()

    def flash(self, text: str) -> None:
        self.post_message(Pane.Flashed(text))

    def submit(self, text: str) -> None:
        self.post_message(self.Submitted(text))

    def perform(self, action: str) -> None:
        self.run(perform(self.screen, action))

    def run(self, work: Awaitable[object]) -> None:
        async def warn_of_failure() -> None:
            try:
                await work
            except (RoostError, OSError) as error:
                self.composer.warn(str(error))

        # The work may close this very widget.
        self.screen.run_worker(warn_of_failure())

    def render_line(self, y: int) -> Strip:
        palette, composer = palette_of(self), self.composer
        segments = [self._sign() if y == 0 else Segment(" " * _SIGN_WIDTH)]
        if y < len(self._rows):
            hint = composer.placeholder if len(composer.field.text) == composer.field.floor else ""
            segments += self._hint(hint) if hint else self._draw(self._rows[y], y)
        strip = Strip(Segment.apply_style(segments, style(palette.text, palette.background)))
        return strip.adjust_cell_length(self.size.width, style(on=palette.background))

    def _sign(self) -> Segment:
        palette, composer = palette_of(self), self.composer
        if composer.field.is_shell:
            return Segment("! ", style(palette.shell, None, "bold"))
        colour = palette.accent if self.has_focus else palette.muted
        return Segment("? " if composer.search else "> ", style(colour, None, "bold"))

    def _hint(self, text: str) -> list[Segment]:
        muted, text = palette_of(self).muted, printable(text)
        self._place_terminal_cursor(0, 0)
        first = Segment(text[0], style(muted, None, "reverse" if self.has_focus else ""))
        return truncate([first, Segment(text[1:], style(muted))], self.composer.width)

    def _draw(self, row: Row, y: int) -> list[Segment]:
        palette, composer = palette_of(self), self.composer
        text, cursor, selection = composer.field.text, composer.field.cursor, composer.selection
        cells = (*row.cells, Cell(row.end - row.start, " ", 1)) if row.is_last else row.cells
        is_focused, checking = self.has_focus, composer.settings.spellcheck
        is_prose = not (composer.search or text.startswith(("!", "/")))
        misspelt = composer.speller.misspelt(text, row, cursor, checking) if is_prose else ()

        def look(cell: Cell) -> Style:
            at = row.start + cell.offset
            is_placeholder = cell.width > 2 and composer.attachments.label(text[at])
            if is_cursor := at == cursor and is_focused:
                self._place_terminal_cursor(row.column_of(at), y)
            if at in misspelt and not (is_cursor or selection[0] <= at < selection[1]):
                return style(_colour(checking.color, palette), None, "underline")
            return style(
                palette.accent if is_placeholder else None,
                palette.selection if selection[0] <= at < selection[1] else None,
                "reverse" if is_cursor else "",
            )

        return [
            Segment("".join(c.drawn for c in run), looks) for looks, run in groupby(cells, look)
        ]

    def _place_terminal_cursor(self, x: int, y: int) -> None:
        """An input method opens its window there."""
        if self.has_focus:
            self.app.cursor_position = self.content_region.offset + Offset(x + _SIGN_WIDTH, y)


def _colour(setting: str, palette: Palette) -> str:
    """Any colour that a theme may have, or a bare name such as `yellow`."""
    return parse_colour(setting) or parse_colour(f"ansi:{setting}") or palette.error


def _method(action: str) -> Callable[[Prompt], None]:
    def method(prompt: Prompt) -> None:
        prompt.typed_at = time.monotonic()
        if not prompt.composer.perform(action):
            raise SkipAction

    return method


for _action in HANDLERS:
    setattr(Prompt, method_for(_action), _method(_action))
