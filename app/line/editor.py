"""A `Composer` on the input line. What the desktop shows around a prompt is said here."""

import time
from collections.abc import Awaitable

from rich.cells import cell_len

from roost.app.client.composing.composer import HANDLERS, Composer
from roost.app.client.picker import Item, Picker, Tab
from roost.app.client.terminal_text import Pasted
from roost.app.line.dictation_words import DictationWords
from roost.app.line.input_line import Line
from roost.app.line.keyboard import Key
from roost.app.line.stage import Focus, Stage
from roost.app.protocol.text import printable

# As in a shell's search, since there is no list to choose from.
_IN_SEARCH = {"enter": ("historySearch:accept", "chat:submit"), "esc": ("historySearch:accept",)}


class Editor(Focus):
    label = ""
    is_secret = False

    def __init__(self, stage: Stage, composer: Composer) -> None:
        super().__init__()
        self.stage, self.console = stage, stage.console
        self.composer, composer.view = composer, self
        self.errands = 0
        """How much work that the composer started is still going on."""
        self._pointed_at = ""
        self._entering: Line | None = None
        self._dictation_words = DictationWords(composer.dictation)
        self._said = {"vim": composer.vim_mode, "match": "", "suggestion": ""}

    @property
    def contexts(self) -> tuple[str, ...]:
        """The menu has no keys, because it is silent until Tab asks for it."""
        return tuple(name for name in self.composer.key_contexts if name != "Autocomplete")

    @property
    def has_focus(self) -> bool:
        return self.stage.focus is self

    @property
    def has_text(self) -> bool:
        return bool(self.composer.field.text)

    @property
    def is_entering(self) -> bool:
        """Whether what is being sent is the line on the screen."""
        return self._entering is not None

    def line(self) -> Line:
        field = self.composer.field
        before, after = map(self._shown, (field.text[: field.cursor], field.text[field.cursor :]))
        if self._pointed_at and not field.text:
            return Line(self._pointed_at)
        label = "search: " if self.composer.search else self.label
        return Line(label, before, after, self.composer.dictation.is_listening)

    def point_at(self, row: str, name: str) -> None:
        """After Up or Down a screen reader drops all else to read the cursor's line.

        So the row goes there until the next key, or only its `name` if it would wrap.
        """
        fits = cell_len(row := printable(row)) < self.console.size[0] - 1 and not self.has_text
        self._pointed_at = row if fits else printable(name)
        self.console.say(*([row] if not fits else []))

    def intercept(self, key: Key) -> bool:
        self._pointed_at = ""
        return self.composer.dictation.key.intercept(key.name, key.character, time.monotonic())

    def claims(self, key: Key) -> bool:
        """On an empty line a character may be a key of its own, as `?` is."""
        composer = self.composer
        if composer.search:
            is_spent = key.name == "backspace" and not self.has_text
            return key.is_text or key.name in _IN_SEARCH or is_spent
        return key.is_text and bool(self.has_text or (composer.vim and composer.vim.pending))

    def take(self, key: Key | Pasted) -> None:
        composer = self.composer
        if isinstance(key, Pasted):
            composer.paste(key.text)
        elif key.is_text:
            composer.type(key.character)
        elif composer.search and self.claims(key):
            for action in _IN_SEARCH.get(key.name, ("historySearch:cancel",)):
                self._edit(action)
        elif (vim := composer.vim) and len(held := key.name.removeprefix("alt+")) == 1:
            # A terminal cannot tell Alt from a key that comes right after Esc.
            vim.escape()
            composer.type(held)

    def do(self, action: str) -> object:
        if action == "chat:complete":
            return self._complete()
        return (action in HANDLERS and self._edit(action)) or super().do(action)

    def show_draft(self) -> None:
        composer = self.composer
        if news := self._dictation_words.news():
            self.console.say(*news)
        if not self.has_focus:
            composer.dictation.lose_keys()
            return
        if self._is_news("vim", mode := composer.vim_mode) and not self._entering:
            self.console.say(f"[{mode.lower()}]")
        search = composer.search
        if not (search and search.is_loading and not search.chosen):
            match = search and (search.chosen.prompt if search.chosen else "none")
            if self._is_news("match", f"match in {search.scope}: {match}" if search else ""):
                self.console.say(self._said["match"])
        if self._is_news("suggestion", composer.suggestion):
            self.console.mention(f"suggestion: {composer.suggestion}")
        self.console.refresh()

    def flash(self, text: str) -> None:
        self.stage.tell(text)

    def submit(self, text: str) -> None:
        if self._entering:
            self.console.keep(self._entering)

    def perform(self, action: str) -> None:
        self.stage.run(self.stage.perform(action))

    def run(self, work: Awaitable[object]) -> None:
        def count_off(_: object) -> None:
            self.errands -= 1
            self.console.refresh()

        self.errands += 1
        self.stage.run(work).add_done_callback(count_off)

    def _shown(self, text: str) -> str:
        if self.is_secret:
            return "*" * len(text)
        return printable(self.composer.attachments.shown(text)).replace("\t", "    ")

    def _is_news(self, topic: str, text: str) -> bool:
        before, self._said[topic] = self._said[topic], text
        return text not in ("", before)

    def _edit(self, action: str) -> bool:
        composer, before = self.composer, self.composer.field.text
        composer.width = self.console.size[0]
        if action == "chat:submit":
            # Enter must not take a completion that nobody has heard.
            composer.menu.close()
            self._entering = self.line()
        was_taken = composer.perform(action)
        self._entering, field = None, composer.field
        removed = before[field.cursor :][: max(len(before) - len(field.text), 0)]
        if action.startswith("editing:cut") and removed:
            self.console.say(f"deleted: {self._shown(removed).strip() or 'space'}")
        return was_taken

    def _complete(self) -> object:
        menu, before = self.composer.menu, self.composer.draft.text
        if menu.is_waiting:
            menu.then = lambda: self.perform("chat:complete")
        elif not menu.items:
            self._edit("chat:complete")
            if not menu.items and self.composer.draft.text == before:
                self.flash("No completions.")
        if menu.is_waiting or not menu.items:
            return True
        return self._edit("autocomplete:accept") if len(menu.items) == 1 else self._choose()

    async def _choose(self) -> None:
        composer, menu = self.composer, self.composer.menu
        items = [Item(str(n), each.label, each.detail) for n, each in enumerate(menu.items)]
        picked = await composer.front_end.pick(Picker("Completions", lambda: [Tab(items)]))
        if picked.item and menu.items:
            menu.selected = int(picked.item.id)
            self._edit("autocomplete:accept")
