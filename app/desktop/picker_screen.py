"""Draws a `Picker`, and gives it the keys."""

import inspect
from collections.abc import Awaitable, Callable
from functools import partial

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from roost.app.client.picker import Item, Picked, Picker, Preview
from roost.app.config.errors import RoostError
from roost.app.desktop.overlay import Overlay
from roost.app.protocol.text import printable
from roost.keymaps.actions import key_for
from roost.widgets.dialog_body import DialogBody
from roost.widgets.hints import hint_rows
from roost.widgets.keys import method_for
from roost.widgets.picker_list import PickerList

_MOST_COLUMNS = 110
_MOST_ROWS_OVER_PREVIEW = 12
# The border, the title, the preview's rule and the margins.
_FRAME_ROWS = 7
# With the tabs, the intro, the filter or a problem, and the hints.
_OTHER_ROWS = _FRAME_ROWS + 4


class PickerScreen(Overlay[Picked]):
    AUTO_FOCUS = "PickerList"

    def __init__(self, picker: Picker) -> None:
        super().__init__()
        self._picker = picker
        self._is_busy = False
        self._was_warned = False
        self._problem = ""
        self._previewed: Item | None = None
        self._list = PickerList(picker)
        self._preview = DialogBody(())
        self._lines = {
            name: Static(classes=name) for name in ("tabs", "intro", "filter", "problem", "hints")
        }

    @property
    def key_contexts(self) -> tuple[str, ...]:
        return self._picker.context, "Select", "Tabs", "Scroll"

    def compose(self) -> ComposeResult:
        lines = self._lines
        with Vertical(id="picker") as box:
            box.styles.max_width = _MOST_COLUMNS
            yield Static(Content(printable(self._picker.title)), classes="title")
            yield from (lines["tabs"], lines["intro"], lines["filter"], self._list, self._preview)
            yield from (lines["problem"], lines["hints"])

    def on_mount(self) -> None:
        self._picker.on_change = self._draw
        self._preview.show(())
        self._draw()

    def on_unmount(self) -> None:
        self._picker.on_change = lambda: None

    def on_screen_resume(self) -> None:
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def on_row_view_scrolled(self) -> None:
        lines = (line.visual for line in self._lines.values() if line.display)
        taken = sum(line.get_height({}, self._width) for line in lines) + self._list_height
        self._preview.fit(max(self.size.height - taken - _FRAME_ROWS, 2))

    @property
    def _width(self) -> int:
        """Inside the border and padding. It is needed before the first layout."""
        return max(min(self.app.size.width, _MOST_COLUMNS) - 4, 1)

    @property
    def _list_height(self) -> int:
        """It is the same for every tab and filter, so that the dialog holds still."""
        longest = max(len(tab.items) for tab in self._picker.tabs)
        room = self.size.height - _OTHER_ROWS
        if self._preview.display:
            share = 4 if self._picker.previews_are_evidence else 2
            room = min(room // share, _MOST_ROWS_OVER_PREVIEW)
        return max(min(longest, room), 1)

    def _draw(self) -> None:
        picker = self._picker
        if picker.picked:
            if self.is_active:
                self.dismiss(picker.picked)
            return
        if picker.item != self._previewed:
            self._previewed = picker.item
            self._load_preview(picker.item)
        self._list.styles.height = self._list_height
        self._list.refresh()
        for name, content in self._contents().items():
            _show(self._lines[name], content)
        self.on_row_view_scrolled()

    def _contents(self) -> dict[str, Content]:
        picker, tab = self._picker, self._picker.tab
        tabs = (
            Content.styled(f" {each.title} ", "$roost-accent bold reverse" if each is tab else "")
            for each in picker.tabs
        )
        typed = Content.assemble(
            ("/ ", "$roost-accent"),
            printable(picker.query),
            (" " if self._list.is_filtering else "", "reverse"),
        )
        return {
            "tabs": Content(" ").join(tabs) if len(picker.tabs) > 1 else Content(),
            "intro": Content(printable(tab.intro)),
            "filter": typed if self._list.is_filtering or picker.query else Content(),
            "problem": Content(printable(self._problem or tab.warning)),
            "hints": self._hints(),
        }

    def _hints(self) -> Content:
        picker = self._picker
        can_filter = not self._list.is_filtering and len(picker.items) > 1
        hints = {
            "select:accept": "choose" if picker.item else "",
            **{
                v.action: v.label
                if not v.takes_item or (picker.item and v.suits(picker.item))
                else ""
                for v in picker.tab.verbs
            },
            "tabs:next": "next tab" if len(picker.tabs) > 1 else "",
            "select:filter": "filter" if can_filter else "",
            "select:cancel": "close",
        }
        shown = [
            Content.assemble((key, "$roost-text"), f"\N{NO-BREAK SPACE}{label}")
            for action, label in hints.items()
            if label and (key := key_for(action))
        ]
        if len(picker.items) > self._list_height:
            shown.append(Content(f"{picker.index + 1:,}/{len(picker.items):,}"))
        return hint_rows(shown, self._width)

    def _load_preview(self, item: Item | None) -> None:
        async def load(make: Callable[[], Awaitable[Preview]]) -> None:
            self._preview.show(await make())
            self._draw()

        self.workers.cancel_group(self, "preview")
        preview, glimpse = (item.preview, item.glimpse) if item else ((), ())
        self._preview.show(glimpse if callable(preview) else preview)
        if callable(preview):
            self.run_worker(self._reporting(partial(load, preview)), group="preview")

    async def _reporting(self, work: Callable[[], Awaitable[object]]) -> None:
        try:
            await work()
        except (RoostError, OSError) as error:
            self._problem = str(error)
            self._draw()

    def __getattr__(self, name: str) -> Callable[[], None]:
        """The verbs of the open tab are this screen's actions."""
        if name.startswith("action_"):
            for verb in self._picker.tab.verbs:
                if method_for(verb.action) == name:
                    return partial(self._run, verb.action)
        raise AttributeError(name)

    def _run(self, action: str) -> None:
        picker, verb = self._picker, self._picker.verb(action)
        if self._is_busy or not verb or (verb.takes_item and not picker.item):
            return
        self._problem, self._was_warned = "", False
        try:
            work = verb.run(picker.item) if verb.takes_item else verb.run()
        except (RoostError, OSError) as error:
            self._problem, work = str(error), None
        if inspect.isawaitable(work):
            self._is_busy = True
            self.run_worker(self._finish(work))
        else:
            picker.refresh()

    async def _finish(self, work: Awaitable[object]) -> None:
        await self._reporting(lambda: work)
        self._is_busy = False
        self._picker.refresh()

    def on_picker_list_activated(self) -> None:
        self.action_select_accept()

    def action_select_accept(self) -> None:
        if self._list.is_filtering and not self._picker.always_filters:
            self._list.is_filtering = False
            self._draw()
        elif self._picker.verb("select:accept"):
            self._run("select:accept")
        elif self._picker.item:
            self._picker.close("chosen")

    def action_select_cancel(self) -> None:
        picker = self._picker
        if not picker.always_filters and (self._list.is_filtering or picker.query):
            self._list.is_filtering = False
            picker.filter("")
        else:
            picker.close()

    def action_select_abort(self) -> None:
        if self._was_warned or not self._picker.holds_changes:
            self._picker.close("aborted")
        else:
            self._was_warned = True
            self._problem = f"Press {key_for('select:abort')} again to close and discard any marks."
            self._draw()

    def action_select_filter(self) -> None:
        self._list.is_filtering = True
        self._draw()

    def _move(self, step: int) -> None:
        self._problem, self._was_warned = "", False
        self._picker.select((self._picker.index + step) % (len(self._picker.items) or 1))

    def action_select_next(self) -> None:
        self._move(1)

    def action_select_previous(self) -> None:
        self._move(-1)

    def action_tabs_next(self) -> None:
        self._picker.show_tab(self._picker.tab_index + 1)

    def action_tabs_previous(self) -> None:
        self._picker.show_tab(self._picker.tab_index - 1)

    def _page(self, direction: int) -> None:
        """The preview while it has more to show that way, and then the list."""
        if self._preview.display and self._preview.view.viewport.has_more(direction):
            self._preview.view.scroll_pages(direction)
        else:
            self._picker.select(self._picker.index + direction * self._list_height)

    def action_scroll_page_up(self) -> None:
        self._page(-1)

    def action_scroll_page_down(self) -> None:
        self._page(1)

    def action_scroll_top(self) -> None:
        self._picker.select(0)

    def action_scroll_bottom(self) -> None:
        self._picker.select(len(self._picker.items))


def _show(line: Static, content: Content) -> None:
    """With a layout pass only if its height may change, as that costs more than the rest."""
    texts = {str(line.content), content.plain}
    is_one_row = all("\n" not in text and cell_len(text) <= line.size.width for text in texts)
    line.display = bool(content)
    line.update(content, layout=len(texts) > 1 and not is_one_row)
