"""The composer of a session: it sends, runs commands, and holds what must wait for the turn."""

from contextlib import suppress

from roost.app.client.commands.entering import enter, must_wait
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
        """Commands that wait for the turn to end. Prompts wait in the worker."""
        self._is_running_held = False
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
        if (self.is_busy or self.held) and must_wait(text):
            self.held.append(text)
            self.settle()
        else:
            self.view.run(self._enter(text))
        self.view.submit(text)

    def follow_session(self) -> None:
        """Call whenever the session has changed."""
        if self.held and not (self.is_busy or self._is_running_held or self.session.outage):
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

    def take_over(self, closed: "SessionComposer", held: list[str]) -> None:
        """What was unsent in the session that this one replaces stays with the user."""
        self.held += held
        left = closed._keeper.take_left_behind(closed.name)
        if closed.stashed and (stash := closed.attachments.written(closed.stashed[0])) in left:
            left.remove(stash)
            self.stashed = self.attachments.restored(stash), closed.stashed[1]
        self._recover(left)

    async def _enter_held(self) -> None:
        try:
            while self.held and not self.is_busy:
                text = self.held.pop(0)
                self.settle()
                await self._enter(text)
        finally:
            self._is_running_held = False

    async def _enter(self, text: str) -> None:
        try:
            await enter(self.session, text)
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
        self.view.run(enter(self.session, command))
        return True

    def warn(self, text: str) -> None:
        self.session.note("warning", text)

    def last_reply(self) -> str:
        replies = (e for e in self.session.transcript if isinstance(e, Reply) and e.kind == "text")
        return next((reply.text for reply in reversed(list(replies))), "")

    def unsent(self) -> list[str]:
        return [*super().unsent(), *self.held]
