"""All that a prompt is, apart from how it is drawn and how its keys arrive."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from roost.app.client.composing.attachments import Attachments, Written
from roost.app.client.composing.completion import Menu, Source
from roost.app.client.composing.draft import Draft
from roost.app.client.composing.emoji import closed_shortcode, complete_emoji
from roost.app.client.composing.history import History, Walk
from roost.app.client.composing.keeper import Keeper
from roost.app.client.composing.kill_ring import KillRing
from roost.app.client.composing.pasting import paste
from roost.app.client.composing.rows import Rows
from roost.app.client.composing.search import Search
from roost.app.client.composing.spelling import Speller
from roost.app.client.composing.view import View
from roost.app.client.dictating.dictation import Dictation
from roost.app.client.front_end import FrontEnd
from roost.app.config.launch import Launch
from roost.app.config.schema import Values

if TYPE_CHECKING:
    from roost.keymaps.vim.machine import Vim

# Completion looks no further back than this.
_REACH = 2_000


Handler = Callable[["Composer"], bool | None]
"""Returning False passes the key on."""
H = TypeVar("H", bound=Handler)
HANDLERS: dict[str, Handler] = {}


def action(name: str) -> Callable[[H], H]:
    def register(handler: H) -> H:
        HANDLERS[name] = handler
        return handler

    return register


class Composer:
    view: View
    """Set by whatever shows it, before `open`."""

    def __init__(
        self, launch: Launch, front_end: FrontEnd, name: str, hint: str, session: str = ""
    ) -> None:
        self.launch = launch
        self.front_end = front_end
        self.name = name
        self.hint = hint
        self.draft = Draft()
        self.attachments = Attachments(launch.paths.paste_cache, self._mask)
        self.history = History(launch, session, self._mask)
        self.kills = KillRing()
        self.sources: list[Source] = []
        self.menu = Menu(lambda: self.view.show_draft())
        self.speller = Speller(launch.env, lambda: self.view.show_draft(), self.warn)
        self.dictation = Dictation(self)
        self.search: Search | None = None
        self.walk: Walk | None = None
        self.stashed: tuple[str, int] | None = None
        self.suggestion = ""
        self.width = 80
        self.column = 0
        """The one that Up and Down aim for."""
        self.last_action = ""
        self.escaped_at = 0.0
        self.emptied_at = 0.0
        """When the draft last became empty other than by being sent, by the monotonic clock."""
        self._keeper = Keeper(launch, name)
        self._vim: Vim | None = None
        self._kept: list[str] = []
        self._settled = ("", 0)

    @property
    def settings(self) -> Values:
        return self.front_end.preferences.settings.values

    @property
    def field(self) -> Draft:
        """Where typing goes."""
        return self.search.query if self.search else self.draft

    @property
    def text(self) -> str:
        return self.attachments.shown(self.draft.text)

    @property
    def parked(self) -> str:
        """The draft that a prompt from the history has displaced."""
        return self.walk.parked if self.walk else ""

    @property
    def placeholder(self) -> str:
        """What an empty prompt shows."""
        if self.search:
            return "Search earlier prompts"
        hint = " · ".join(filter(None, (self.hint, self.dictation.hint)))
        return "Run a shell command" if self.draft.is_shell else self.suggestion or hint

    @property
    def rows(self) -> Rows:
        return Rows(self.field.text, self.field.floor, self.width, self.attachments.label)

    @property
    def vim(self) -> "Vim | None":
        if self.settings.editor_mode != "vim" or self.search:
            return None
        if not self._vim:
            from roost.keymaps.vim.machine import Vim

            self._vim = Vim(self.draft)
        return self._vim

    @property
    def vim_mode(self) -> str:
        return vim.mode if (vim := self.vim) else ""

    @property
    def selection(self) -> tuple[int, int]:
        return ((vim := self.vim) and vim.selection) or self.field.selection

    @property
    def key_contexts(self) -> tuple[str, ...]:
        if self.search:
            return "HistorySearch", "Editing"
        return ("Autocomplete", "Chat", "Editing") if self.menu.items else ("Chat", "Editing")

    @property
    def is_busy(self) -> bool:
        """Whether Esc has a turn to interrupt."""
        return False

    @property
    def inherited_names(self) -> str:
        """A pattern for the closed composers whose unsent drafts are this one's now."""
        return self.name

    def open(self) -> None:
        if days := self.settings.cleanup_period_days:
            self.attachments.remove_older_than(days)
        self._recover(self._keeper.take_left_behind(self.inherited_names))

    def _recover(self, left: list[Written]) -> None:
        texts = [*map(self.attachments.restored, left), self.draft.text]
        # A command in front would take all the rest for its own.
        texts.sort(key=lambda text: text.startswith(("!", "/")))
        self.draft.rewrite("\n".join(filter(None, texts)))
        self.settle(completes=False)

    def close(self) -> None:
        self.dictation.close()
        self.menu.close()
        self.speller.close()
        self.end_search()
        self._keeper.close()
        if self.history.is_private:
            self.attachments.remove_pastes(keeping="".join(self.unsent()))

    def perform(self, name: str) -> bool:
        """False if the action has nothing to do here."""
        was_taken = HANDLERS[name](self) is not False
        self.last_action = name
        self.settle(completes=not name.startswith("history"))
        return was_taken

    def type(self, characters: str) -> None:
        self.last_action, self.escaped_at = "", 0.0
        for character in characters:
            if (vim := self.vim) and vim.mode != "INSERT":
                if request := vim.press(character):
                    self._do_for_vim(request)
            elif not (vim and vim.leaves_insert(character, self._vim_escapes())):
                self._type_as_text(character)
        self.settle()

    def _vim_escapes(self) -> list[str]:
        remaps = self.settings.vim_insert_mode_remaps
        return [keys for keys, effect in remaps.items() if str(effect).lower() == "<esc>"]

    def _do_for_vim(self, name: str) -> None:
        # At once where possible, because the next key may already be on its way.
        if name in HANDLERS:
            self.perform(name)
        else:
            self.view.perform(name)

    def _type_as_text(self, character: str) -> None:
        draft = self.field
        draft.type(character)
        if character == ":" and self.settings.emoji_completion_enabled and not self.search:
            offset = max(draft.cursor - _REACH, 0)
            if found := closed_shortcode(draft.text[offset : draft.cursor]):
                draft.replace(offset + found[0], draft.cursor, found[1])

    def insert(self, text: str) -> None:
        """Put text at the cursor, as it is and in any mode."""
        self.last_action = ""
        self.field.replace(*self.selection, text)
        self.settle(completes=False)

    def paste(self, text: str) -> None:
        paste(self, text)

    def replace_all(self, text: str) -> None:
        """Undo brings back what was there."""
        self.end_search()
        self.draft.rewrite(self.attachments.collapsed(text))
        if self._vim:
            self._vim.interrupt()
        self.settle(completes=False)

    def clear(self) -> None:
        """The history gets the draft too, because one more Ctrl+C ends undo with the screen."""
        if self.draft.text.strip():
            self.history.add(self.attachments.written(self.draft.text))
        self.replace_all("")

    def make_way(self) -> None:
        """Keys typed before a recovered draft was seen must neither join it nor send it."""
        if self.draft.text:
            self.perform("chat:stash")

    def give_back(self, text: str) -> None:
        """Return something that was sent, ahead of whatever has been typed since."""
        self.replace_all("\n".join(filter(None, (text, self.draft.text))))

    def unselect(self) -> None:
        self.field.anchor = None
        if (vim := self.vim) and vim.selection:
            vim.escape()
        self.settle()

    def end_search(self) -> None:
        if self.search:
            self.search.close()
        self.search = None

    def send(self, text: str) -> None:
        self.view.submit(text)

    def send_as_typed(self, text: str) -> None:
        self.history.add(self.attachments.written(text))
        self.send(text)

    def warn(self, text: str) -> None:
        self.view.flash(text)

    def run_command(self, command: str) -> bool:
        """For a key that stands for one. False if it means nothing here."""
        return False

    def take_back(self) -> bool:
        """Return waiting prompts to the draft. False if there are none."""
        return False

    def last_reply(self) -> str:
        return ""

    def unsent(self) -> list[str]:
        """All that would be lost with the screen."""
        return [self.stashed[0] if self.stashed else "", self.parked, self.draft.text]

    def settle(self, *, completes: bool = True) -> None:
        """Bring everything into line after a change."""
        draft, (old_text, old_cursor) = self.draft, self._settled
        if vim := self.vim:
            vim.settle()
        draft.cursor = max(draft.cursor, draft.floor)
        self._settled = draft.text, draft.cursor
        if draft.text != old_text:
            self.suggestion = ""
            if not (draft.text or self.last_action == "chat:submit"):
                self.emptied_at = time.monotonic()
        if self.search:
            self.search.refresh()
        if completes and draft.text != old_text and self.vim_mode in ("", "INSERT"):
            emoji = [complete_emoji] if self.settings.emoji_completion_enabled else []
            self.complete([*self.sources, *emoji])
        elif self._settled != (old_text, old_cursor):
            self.menu.close()
        self._keep()
        self.view.show_draft()

    def complete(self, sources: list[Source]) -> None:
        offset = max(self.draft.cursor - _REACH, 0)
        self.menu.ask(sources, self.draft.text[offset : self.draft.cursor], offset)

    def _keep(self) -> None:
        unsent = [text for text in self.unsent() if text and not text.isspace()]
        if unsent != self._kept:
            self._kept = unsent
            self._keeper.keep([self.attachments.written(text) for text in unsent])

    def _mask(self, text: str) -> str:
        from roost.app.config.secrets import Secrets

        return Secrets.of(self.front_end.preferences.settings, self.launch.paths).mask(text)
