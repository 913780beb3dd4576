"""The kit's machine, with either contender installed on it."""

import time
from contextlib import contextmanager

from benchmarks.harness.contenders import ROOST
from benchmarks.harness.terminal import TimedTerminal
from benchmarks.harness.usage import is_anything_running, settle
from tests.kit import eventually, say
from tests.kit.machine import Machine


class Rig(Machine):
    def __init__(self, root, model, contender=ROOST, program=None):
        super().__init__(root, model)
        self.contender = contender
        self.command = [program] if program else self.command
        self.stalls = None
        """With this set, the service starts with a watch on its loop."""
        contender.set_up(self)

    @contextmanager
    def another(self, name):
        """A machine with no past, and the same model."""
        other = Rig(self.home.path.parent / name, self.model)
        try:
            yield other
        finally:
            other.shut_down()

    def terminal(self, *arguments, size=(120, 40)):
        return TimedTerminal([*self.command, *arguments], self.directory, self.env, size)

    def timed(self, *arguments):
        """Milliseconds that a shell command takes, and its output."""
        began = time.monotonic()
        done = self.run(*arguments)
        took = time.monotonic() - began
        assert done.returncode == 0, done.stderr
        return took * 1000, done.stdout

    def dispatch(self, prompt, reply):
        """Milliseconds from `--bg` until the model is asked."""
        asked, began = len(self.model.requests), time.monotonic()
        self.model.will(reply)
        self.timed("--bg", prompt)
        request = eventually(lambda: self.model.requests[asked:])[0]
        assert prompt.encode() in request.data
        return (request.arrived - began) * 1000

    def start_service(self):
        if self.stalls:
            self.stalls.start_worker()
        self.dispatch("hello", say("Warm."))
        self.model.requests.clear()
        settle()

    def stop_service(self):
        if is_anything_running():
            self.run(*self.contender.stop_service)
            eventually(lambda: not is_anything_running())
