"""The prompt, with its menu above it."""

import re

from rich.cells import cell_len
from rich.segment import Segment
from textual.app import ComposeResult
from textual.strip import Strip

from roost.app.client.composing.completion import Menu
from roost.app.client.composing.composer import Composer
from roost.app.client.composing.search import Search
from roost.app.protocol.text import counted
from roost.keymaps.actions import key_for
from roost.widgets.canvas import Canvas, Unscrolled
from roost.widgets.dictation_line import dictation_line
from roost.widgets.prompt import Prompt
from roost.widgets.render.parts import Span, styled
from roost.widgets.render.rows import fitted, style, truncate, window_around
from roost.widgets.theming import palette_of

_MOST_ROWS = 8
_WIDEST_LABEL = 30
_LEAD = 24
Line = tuple[Span, ...]


class ComposerView(Unscrolled):
    def __init__(self, prompt: Prompt) -> None:
        super().__init__()
        self.prompt = prompt
        self.composer = prompt.composer
        self._menu = MenuView()
        prompt.on_shown = self._show

    def compose(self) -> ComposeResult:
        yield self._menu
        yield self.prompt

    def _show(self) -> None:
        composer, status_line = self.composer, self.composer.settings.status_line
        self._menu.show(composer)
        if self.has_class("-shell") != composer.field.is_shell:
            self.toggle_class("-shell")
        hides_mode = status_line and status_line.hide_vim_mode_indicator
        labels = ("stashed" if composer.stashed else "", "" if hides_mode else composer.vim_mode)
        title = "·".join(f" {label} " for label in labels if label)
        if title != (self.border_title or ""):
            self.border_title = title


class MenuView(Canvas):
    """Completions, or the matches of a search. Above the prompt, so that the cursor stays put."""

    _lines: tuple[Line, ...] = ()

    def show(self, composer: Composer) -> None:
        search = composer.search
        lines = tuple(_matches(search) if search else _completions(composer.menu))
        if listening := dictation_line(composer.dictation, composer.width):
            lines += (listening,)
        if lines != self._lines:
            if len(lines) != len(self._lines):
                self.styles.height = len(lines)
            self._lines = lines
            self.refresh()

    def render_line(self, y: int) -> Strip:
        palette, width = palette_of(self), self.size.width
        segments = truncate(styled(self._lines[y], palette), width) if y < len(self._lines) else []
        base = style(palette.text, palette.background)
        return Strip(Segment.apply_style(segments, base)).adjust_cell_length(width, base)


def _completions(menu: Menu) -> list[Line]:
    rows = window_around(menu.selected or 0, len(menu.items), _MOST_ROWS)
    width = min(max((cell_len(item.label) for item in menu.items), default=0), _WIDEST_LABEL)
    lines: list[Line] = []
    for index in rows:
        item, is_selected = menu.items[index], index == menu.selected
        label = fitted(item.label, width) if item.detail else item.label
        lines.append(
            (
                ("▌ " if is_selected else "  ", "accent"),
                (label, "accent bold" if is_selected else "text"),
                (f"  {item.detail}" if item.detail else "", "text" if is_selected else "muted"),
            )
        )
    return lines


def _matches(search: Search) -> list[Line]:
    """The newest is next to the prompt, and Up goes back in time."""
    lines: list[Line] = [
        (("▌ " if index == search.selected else "  ", "accent"), *_excerpt(search, index))
        for index in reversed(window_around(search.selected, len(search.matches), _MOST_ROWS))
    ]
    found = "searching…" if search.is_loading else counted(len(search.matches), "match", "matches")
    title: list[Span] = [(f"History of {search.scope}", "text bold"), (f" · {found}", "muted")]
    for action, verb in (("cycleScope", "scope"), ("accept", "take"), ("cancel", "cancel")):
        title += [(f"   {key_for(f'historySearch:{action}')}", "text"), (f" {verb}", "muted")]
    # A fixed height keeps the transcript still while the matches change.
    return [tuple(title), *[()] * (_MOST_ROWS - len(lines)), *lines]


def _excerpt(search: Search, index: int) -> Line:
    text, plain = search.matches[index].prompt, "text bold" if index == search.selected else "text"
    match = re.search(re.escape(search.query.text), text, re.IGNORECASE)
    start, end = match.span() if match else (0, 0)
    lead = text[:start] if start <= 2 * _LEAD else "…" + text[start - _LEAD : start]
    spans = (lead, plain), (text[start:end], "accent bold underline"), (text[end:][:300], plain)
    return tuple((part.replace("\n", " ↵ "), look) for part, look in spans)
