"""A session that wakes in another shell's environment asks before it talks to another server."""

from urllib.parse import urlsplit

from roost.app.config.errors import RoostError
from roost.app.config.paths import short_hash
from roost.app.engine.feature import Feature
from roost.app.engine.state import Fold
from roost.app.protocol.dialogs import NO, YES, Dialog, Prose
from roost.app.protocol.records import Record
from roost.app.protocol.topics.session_facts import EndpointUsed


class _LastEndpoint(Fold):
    digest: str | None = None

    def apply(self, record: Record) -> None:
        if isinstance(record, EndpointUsed):
            self.digest = record.digest


class EndpointGuard(Feature):
    main_only = True
    is_in_doubt = False
    """Nothing of the conversation may be sent until the user has agreed."""

    def opened(self, *, by_user: bool) -> None:
        self.is_in_doubt = not by_user and self._last not in (None, self._present)

    async def before_request(self) -> None:
        if self._last != self._present:
            if self.is_in_doubt:
                await self._ask()
            cloud = self.session.world.client.endpoint.cloud
            self.session.record(
                EndpointUsed(cloud.provider if cloud else "anthropic", self._present)
            )
        self.is_in_doubt = False

    async def before_aside(self) -> None:
        if self.is_in_doubt:
            await self.before_request()

    @property
    def _last(self) -> str | None:
        return self.session.history.fold(_LastEndpoint).digest

    @property
    def _present(self) -> str:
        return short_hash(self.session.world.client.endpoint.url)

    async def _ask(self) -> None:
        host = urlsplit(self.session.world.client.endpoint.url).netloc.rpartition("@")[2]
        explanation = "It has used a different server until now. The shell that woke it names this."
        answer = await self.session.questions.ask(
            Dialog(
                f"Send this conversation to {host}?",
                (Prose(explanation),),
                (NO, YES),
                "no",
            )
        )
        if not (answer and answer.choice == "yes"):
            raise RoostError(
                f"Nothing was sent to {host}. Run `roost -r {self.session.id}` in a shell that "
                "is set up for the server that this session used."
            )
