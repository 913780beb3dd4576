"""The composer of a session: it sends, runs commands, and holds what must wait for the turn."""

from collections.abc import Awaitable
from contextlib import suppress

from roost.app.client.commands.entering import command_in, enter, must_wait, switches
from roost.app.client.composing.catalogue import Catalogue
from roost.app.client.composing.composer import Composer
from roost.app.client.composing.paths import mentions, shell_paths
from roost.app.client.session import SessionClient
from roost.app.client.transcript import Reply
from roost.app.config.errors import RoostError
from roost.app.protocol.topics.prompt import Suggest, Withdraw, without_image_paths

_MOST_SHOWN = 4


class SessionComposer(Composer):
    def __init__(self, session: SessionClient) -> None:
        name = f"session-{session.id}"
        super().__init__(session.launch, session.front_end, name, "Describe a task", session.id)
        self.session, session.composer = session, self
        self.dictation.is_offered = True
        self.held: list[str] = []
        """What waits for the turn or a switch to end. Other prompts wait in the worker."""
        self._is_running_held = self.is_switching = False
        self._successor: SessionComposer | None = None
        self._was_busy = session.is_working
        catalogue = Catalogue(session)
        self.sources += (catalogue.commands, mentions(self.launch, session.service))
        self.sources += (catalogue.agents, catalogue.resources, shell_paths(self.launch))

    @property
    def is_busy(self) -> bool:
        return self.session.is_working or bool(self.session.status.queue)

    @property
    def inherited_names(self) -> str:
        """A new session takes over what the folder's closed ones left."""
        return self.name if self.session.transcript.has_prompt else "session-*"

    @property
    def queue(self) -> list[str]:
        """As it is shown."""
        texts = [*self.session.status.queue, *self.held]
        if len(texts) > _MOST_SHOWN:
            texts[_MOST_SHOWN - 1 :] = [f"… and {len(texts) - _MOST_SHOWN + 1} more"]
        return [without_image_paths(text[:1000]) for text in texts]

    def send(self, text: str) -> None:
        if self._must_hold(text):
            self._hold(text)
        else:
            self.view.run(self._entering(text))
        self.view.submit(text)

    def _hold(self, text: str) -> None:
        self.held.append(text)
        self.settle()

    def _must_hold(self, text: str) -> bool:
        if self.is_switching:
            return True
        # A prompt behind a queued /clear is meant for the new conversation, and passes no other.
        if not command_in(text) and any(switches(t) or not must_wait(t) for t in self.held):
            return True
        return bool(self.is_busy or self.held) and must_wait(text)

    @property
    def _can_enter_held(self) -> bool:
        if not self.held or self.is_switching or self.session.outage:
            return False
        return not (self.is_busy and must_wait(self.held[0]))

    def follow_session(self) -> None:
        """Call whenever the session has changed."""
        if self._can_enter_held and not self._is_running_held:
            self._is_running_held = True
            self.view.run(self._enter_held())
        was_busy, self._was_busy = self._was_busy, self.is_busy
        if self.is_busy:
            self.suggestion = ""
        elif was_busy and self.view.has_focus and not (self.draft.text or self.held):
            self.view.run(self._suggest())

    async def _suggest(self) -> None:
        steps = self.draft.steps
        # Nobody asked for it, so nobody needs to hear that it failed.
        with suppress(RoostError):
            suggestion = await self.session.request(Suggest(self.session.id))
            if suggestion and steps == self.draft.steps and not self.is_busy:
                self.suggestion = suggestion
                self.view.show_draft()

    def close(self) -> None:
        """What was held stays in the draft's file, and must not run in a session that was left."""
        super().close()
        self.held = []

    def hand_over(self, successor: "SessionComposer") -> None:
        """Call at the very moment that the keys move, since the user may be typing."""
        self._successor, successor.is_switching = successor, self.is_switching
        written, restored = self.attachments.written, successor.attachments.restored
        if self.stashed:
            stash, cursor = self.stashed
            successor.stashed = restored(written(stash)), cursor
        elif self.draft.text or self.held:
            successor.make_way()
        successor.held += self.held
        draft = written(self.draft.text)
        successor._recover([written(self.parked), draft])
        successor.attachments.adopt_from(self.attachments)
        successor._go_on_editing(restored(draft), self.draft.cursor, self.vim_mode)
        self.held, self.stashed, self.walk = [], None, None
        self.draft.rewrite("")
        self.settle()

    def _go_on_editing(self, text: str, cursor: int, vim_mode: str) -> None:
        """`cursor` is within `text`, which may be only a part of the draft."""
        if text:
            self.draft.move(self.draft.text.rfind(text) + cursor)
        if vim_mode not in ("", "INSERT") and (vim := self.vim):
            place = self.draft.cursor
            vim.escape()  # Which steps back.
            self.draft.move(place)
        self.settle(completes=False)

    def hold_entries_during(self, switch: Awaitable[None]) -> Awaitable[None]:
        """It starts to hold at once, because the next entry may be in the same burst of keys."""
        self.is_switching = True
        return self._release_after(switch)

    async def _release_after(self, switch: Awaitable[None]) -> None:
        try:
            await switch
        finally:
            composer = self._successor or self
            composer.is_switching = False
            if held := self.held:
                # They were meant for a conversation that has not come.
                self.held = []
                self.give_back("\n".join(held))
            composer.session.on_change()

    async def _enter_held(self) -> None:
        try:
            while self._can_enter_held:
                text = self.held.pop(0)
                self.settle()
                await self._entering(text)
        finally:
            self._is_running_held = False

    def _entering(self, text: str) -> Awaitable[None]:
        return self._report_failure(text, self._acting_on(text))

    def _acting_on(self, text: str) -> Awaitable[None]:
        work = enter(self.session, text)
        return self.hold_entries_during(work) if switches(text) else work

    async def _report_failure(self, text: str, work: Awaitable[None]) -> None:
        try:
            await work
        except (RoostError, OSError) as error:
            self.give_back(text)
            self.session.note("error", str(error))

    def take_back(self) -> bool:
        """A `!` command comes back only by itself, since it makes the whole draft a command."""
        if self.draft.is_shell:
            return False
        commands = [text for text in self.held if not text.startswith("!")]
        if self.session.status.queue or commands:
            self.held = [text for text in self.held if text.startswith("!")]
            self.give_back("\n".join(commands))
            if self.session.status.queue:
                self.view.run(self._withdraw())
        elif self.held and not self.draft.text:
            self.give_back(self.held.pop())
        else:
            return False
        return True

    async def _withdraw(self) -> None:
        if texts := await self.session.request(Withdraw(self.session.id)):
            self.give_back("\n".join(texts))

    def run_command(self, command: str) -> bool:
        if self.is_switching:
            self._hold(command)
        else:
            self.view.run(self._acting_on(command))
        return True

    def warn(self, text: str) -> None:
        self.session.note("warning", text)

    def last_reply(self) -> str:
        replies = (e for e in self.session.transcript if isinstance(e, Reply) and e.kind == "text")
        return next((reply.text for reply in reversed(list(replies))), "")

    def unsent(self) -> list[str]:
        return [*super().unsent(), *self.held]
