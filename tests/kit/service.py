"""A client of the worker with no screen, which costs far less than drawing one."""

from contextlib import closing, contextmanager, suppress

from roost.app.cli.arguments import parse_arguments
from roost.app.cli.flags.sessions import target_of
from roost.app.protocol.dialing import Dialer
from roost.app.protocol.dialogs import Answer
from roost.app.protocol.requests import Open, Respond, Target
from roost.app.protocol.topics.fleet import Dispatch, RosterChanged, WatchRoster
from tests.kit.waiting import eventually


class Watcher:
    """It knows of rows only what the worker has pushed to it."""

    def __init__(self, machine):
        self.machine = machine
        self.link = eventually(Dialer(machine.runtime, print).attempt)
        self.request, self.launch = self.link.request, machine.launch
        self.rows, self.history, self.events = {}, [], []
        self.request(WatchRoster())

    def dispatch(self, prompt, *arguments, **variables):
        return self.request(Dispatch(self.launch(*arguments, **variables), prompt))

    def open(self, *arguments, **target):
        """As a screen would, with this command line or else this `Target`. Gives the id."""
        target = Target(**target) if target else target_of(parse_arguments(list(arguments)))
        return self.request(Open(self.launch(*arguments), target))

    def answer(self, row, choice):
        question = self.sees(row, state="blocked").question
        self.request(Respond(row.session, question.id, Answer(choice)))

    def listen(self):
        with suppress(TimeoutError):
            while True:
                _, event = self.link.receive(0.001)
                if not isinstance(event, RosterChanged):
                    self.events.append(event)
                    continue
                self.history += event.rows
                self.rows |= {row.id: row for row in event.rows}
                for id in event.removed:
                    del self.rows[id]
        return self.rows

    def until(self, condition):
        def holds():
            self.listen()
            return condition()

        return eventually(holds, lambda: "\n".join(map(repr, self.rows.values())))

    def sees(self, row, **fields):
        """The row, once it has these values."""

        def matching():
            now = self.rows.get(row.id)
            return now and all(getattr(now, k) == value for k, value in fields.items()) and now

        return self.until(matching)


@contextmanager
def watching(machine):
    watcher = Watcher(machine)
    with closing(watcher.link):
        yield watcher
