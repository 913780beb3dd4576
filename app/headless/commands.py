"""Running slash commands in print mode, where what they say is the result."""

from contextlib import suppress
from typing import TypeVar

from roost.app.client.body_text import body_text
from roost.app.client.commands.registry import Command, scriptable_commands
from roost.app.client.commands.scriptable import AnySession
from roost.app.config.launch import Launch
from roost.app.headless.printer import Printer
from roost.app.headless.session import Session
from roost.app.protocol.dialogs import Body
from roost.app.protocol.events import Status
from roost.app.protocol.records import Level
from roost.app.protocol.requests import Request
from roost.app.protocol.topics.extensions import ListExtensions

T = TypeVar("T")


class _Scripted(AnySession):
    """Its requests block, so a command never has to be suspended."""

    def __init__(self, session: Session) -> None:
        self.said: list[str] = []
        self._session = session

    @property
    def id(self) -> str:
        return self._session.id

    @property
    def launch(self) -> Launch:
        return self._session.launch

    @property
    def status(self) -> Status:
        self._session.wait_until(lambda: self._session.status)
        assert self._session.status
        return self._session.status

    async def request(self, request: Request[T]) -> T:
        return self._session.request(request)

    def note(self, level: Level, text: str) -> None:
        self.said.append(text)

    async def tell(self, title: str, *body: Body) -> None:
        self.said.append("\n\n".join(filter(None, (title, *map(body_text, body)))))

    async def go_on_in(self, making: Request[str]) -> AnySession:
        self._session.go_on_in(making)
        return self


async def _help(session: AnySession) -> None:
    skills = (await session.request(ListExtensions(session.launch, session.id))).skills
    lines = [f"{', '.join(each.names)}: {each.description}" for each in _OFFERED]
    lines += (f"/{skill.name}: {skill.description}" for skill in skills if skill.is_for_user)
    session.note("info", "\n".join((*lines, "With -p, no command saves a default.")))


_OFFERED = (
    *scriptable_commands(),
    Command(("/help",), None, "List the commands and skills", _help),
)
COMMANDS = {name: each for each in _OFFERED for name in each.names}


def is_command(text: str) -> bool:
    return text.split(maxsplit=1)[0] in COMMANDS


def run_command(session: Session, printer: Printer, text: str) -> str | None:
    """Gives its result, or None if it has begun a turn."""
    name, *argument = text.rstrip().split(maxsplit=1)
    with suppress(StopIteration):
        COMMANDS[name].run(scripted := _Scripted(session), name, "".join(argument)).send(None)
    if printer.session != session.id:
        printer.step({"type": "conversation_reset", "new_conversation_id": session.id})
        printer.session = session.id
    return "\n".join(scripted.said) or None
