"""What can go wrong. A fault waits for its victim, and so counts only when it has struck."""

import itertools
import signal
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

import psutil

from tests.faults.enclosure import DISK, fill_disk, is_enclosed
from tests.faults.office import PATIENCE
from tests.faults.users import new_prompt
from tests.kit import eventually, fail

_EVENTS = ("message_start", "text_delta", "content_block_stop", "message_delta", "message_stop")
_CUTS = ("reset", "end", "overloaded_error")


class Faults:
    def __init__(self, office, screens, *, is_quick):
        assert is_enclosed(), "Processes are found by name, so only a run's own may be in sight."
        self._office, self._screens, self._random = office, screens, office.random
        self._timers, self._ballasts = [], itertools.count()
        self._longest = 0.5 if is_quick else 3
        worker, supervisor = (partial(_program, name) for name in ("worker", "supervisor"))
        self.kinds = {
            "worker killed": (8, partial(_kill, worker)),
            "worker terminated": (1, partial(_send, signal.SIGTERM, worker)),
            "worker paused": (8, partial(self._pause, worker)),
            "supervisor killed": (7, partial(_kill, supervisor)),
            "supervisor paused": (5, partial(self._pause, supervisor)),
            "both killed": (2, partial(_kill, supervisor, worker)),
            "screen killed": (4, partial(_kill, screens.pick)),
            "screen paused": (5, partial(self._pause, screens.pick)),
            "screen hung": (2, partial(_send, signal.SIGSTOP, screens.pick)),
            "command line killed": (5, self._kill_command_line),
            "stream cut": (23, self._cut_stream),
            "stream stalled": (12, self._stall_stream),
            "request refused": (7, self._refuse_request),
            "disk full": (10, self._fill_disk),
        }
        """By name, how many in a hundred are of that kind, and how to cause one."""
        if not is_quick:
            self.kinds |= {
                "worker hung": (0.4, partial(_hang, worker)),
                "worker hung, supervisor killed": (0.2, partial(_hang, worker, supervisor)),
                "supervisor hung, worker killed": (0.4, partial(_hang, supervisor, worker)),
            }

    def plan(self, count):
        """One of each kind if there is room, and the rest by their weights."""
        weights = [weight for weight, _ in self.kinds.values()]
        names = [*self.kinds, *self._random.choices(list(self.kinds), weights, k=count)][:count]
        return self._random.sample(names, count)

    def cause(self, name):
        self.kinds[name][1]()

    def wait_until_over(self):
        for timer in self._timers:
            timer.join()

    def _undo_later(self, undo):
        """The next faults come meanwhile."""
        self._timers.append(timer := threading.Timer(self._random.random() * self._longest, undo))
        timer.start()

    def _pause(self, find):
        (process,) = _send(signal.SIGSTOP, find)
        self._undo_later(partial(_send, signal.SIGCONT, lambda: process))

    def _fill_disk(self):
        fill_disk(ballast := f"ballast-{next(self._ballasts)}", self._random.randrange(4) * 8192)
        self._undo_later((DISK / ballast).unlink)

    def _kill_command_line(self):
        user, prompt = self._random.choice(self._office.seated), new_prompt()
        arguments = ("--bg", "-r", user.row.session, prompt, *user.arguments)
        with self._office.machine.start(*arguments) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(self._random.random() * 0.8)
            process.kill()
        user.accepted += [prompt] * (process.returncode == 0)

    def _spoil_reply(self, mishap):
        mishaps = self._office.model.mishaps
        mishaps.append(mishap)
        eventually(lambda: not mishaps, lambda: "No session asks the model.", PATIENCE)

    def _cut_stream(self):
        at, by = self._random.choice(_EVENTS), self._random.choice(_CUTS)
        self._spoil_reply(partial(replace, cut_at=at, cut_by=by))

    def _stall_stream(self):
        """For ever, so that Roost has to give up on it."""
        self._spoil_reply(partial(replace, hold_at=self._random.choice(_EVENTS)))

    def _refuse_request(self):
        failure = fail(self._random.choice((429, 500, 529)), retry_after_ms=200)
        self._spoil_reply(lambda reply: failure)


def _program(name):
    """The oldest, because a child looks like its parent until it has started."""
    for process in psutil.process_iter(["cmdline"]):
        if f"roost.app.daemon.{name}" in (process.info["cmdline"] or ()):
            return process
    return None


def _send(number, *finders):
    victims = [eventually(find, lambda: "The service is gone.", PATIENCE) for find in finders]
    for process in victims:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
    return victims


_kill = partial(_send, signal.SIGKILL)


def _hang(victim, *killed):
    """Only Roost can end it."""

    def is_over():
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_STOPPED
        return True

    (process,) = _send(signal.SIGSTOP, victim)
    _kill(*killed)
    time.sleep(3)  # An earlier pause may be about to end.
    _send(signal.SIGSTOP, lambda: process)
    time.sleep(0.1)
    eventually(is_over, lambda: f"{process} still hangs.", PATIENCE)
