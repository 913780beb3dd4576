"""The changed files, above their diff."""

from collections.abc import Collection, Sequence

from textual import events
from textual.message import Message
from textual.strip import Strip

from roost.app.protocol.topics.landing import FileDiff
from roost.widgets.changes.painter import file_spans
from roost.widgets.line_widget import LineWidget
from roost.widgets.render.rows import window_around


class FileList(LineWidget):
    class Chosen(Message):
        def __init__(self, file: int) -> None:
            super().__init__()
            self.file = file

    _files: Sequence[FileDiff] = ()
    _fresh: Collection[str] = ()
    _current = 0

    def list(self, files: Sequence[FileDiff], fresh: Collection[str], most_rows: int) -> None:
        self._files, self._fresh = files, fresh
        # One file is named well enough by its heading.
        self.display = len(files) > 1
        self.styles.height = min(len(files), most_rows) + 1
        self.refresh()

    def point_at(self, file: int) -> None:
        if file != self._current:
            self._current = file
            self.refresh()

    @property
    def _window(self) -> range:
        return window_around(self._current, len(self._files), self.size.height - 1)

    def render_line(self, y: int) -> Strip:
        window, count = self._window, len(self._files)
        if y >= len(window):
            place = f"file {self._current + 1:,} of {count:,}" if len(window) < count else ""
            return self.strip_of((), ((place, "muted"),))
        file, is_current = self._files[window[y]], window[y] == self._current
        start, end = file_spans(file, "accent bold" if is_current else "text")
        new = ((" • new", "accent"),) if file.path in self._fresh else ()
        return self.strip_of((("❯ " if is_current else "  ", "accent"), *start, *new), end)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if event.y < len(self._window):
            self.post_message(self.Chosen(self._window[event.y]))
