"""All that is printed on the way to a result. Loaded only for the formats that show it."""

from contextlib import suppress

from roost.app.config.env import switch
from roost.app.config.errors import RoostError
from roost.app.headless.describing import init_fields
from roost.app.headless.messages import replay_frame
from roost.app.headless.narrator import Narrator
from roost.app.headless.printer import Printer
from roost.app.headless.session import Session
from roost.app.headless.stdin import Message
from roost.app.headless.tasks import CommandTasks
from roost.app.protocol.events import Status
from roost.app.protocol.records import Event
from roost.app.protocol.topics.scripts import AwaitStart, HookBegan, HookEnded
from roost.app.protocol.topics.tasks import ListTasks


class Steps:
    def __init__(self, session: Session, printer: Printer) -> None:
        self._session, self._printer = session, printer
        self.narrator = Narrator(printer, printer.options)
        self._commands = CommandTasks(printer)
        self._introduced = ""
        self._held: list[Event] | None = []
        """What must wait for `init`."""
        self._state = "idle"
        self._tasks = 0

    def begin(self, message: Message) -> None:
        if self._introduced != (session := self._session).id:
            self._introduced = session.id
            session.request(AwaitStart(session.id))
            self._printer.system("init", **init_fields(session))
            held, self._held = self._held or [], None
            for event in held:
                self.apply(event)
        self.set_state("running")
        if self._printer.options.replays:
            self._printer.step(replay_frame(message))

    def set_state(self, state: str) -> None:
        is_wanted = switch(self._session.launch.env, "CLAUDE_CODE_SDK_READS_SESSION_STATE")
        if is_wanted and state != self._state:
            self._printer.system("session_state_changed", state=state, sdk_host_only=True)
        self._state = state

    def apply(self, event: Event) -> None:
        if self._held is not None and not isinstance(event, (HookBegan, HookEnded)):
            self._held.append(event)
        elif isinstance(event, Status):
            self.narrator.agents.log = event.log
            if event.tasks_running != self._tasks:
                self._tasks = event.tasks_running
                self._list_tasks()
        else:
            self.narrator.apply(event)

    def _list_tasks(self) -> None:
        with suppress(RoostError):
            self._commands.apply(self._session.link.request(ListTasks(self._session.id)))
