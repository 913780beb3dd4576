"""People who each keep one session busy, and remember which prompts Roost said it had taken."""

import itertools
import random
import re
import threading
from contextlib import closing, suppress
from functools import partial

from roost.app.cli.arguments import flags_of, parse_arguments
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.dialing import Dialer
from roost.app.protocol.dialogs import Answer
from roost.app.protocol.requests import Respond
from roost.app.protocol.topics import fleet as f
from roost.app.protocol.wire import Disconnected

_LOOK_SECONDS = 0.4
_PATIENCE = 15
"""Seconds until a user who gets no answer tries another terminal."""
_CONSENT = re.compile(r"--discard-unpushed (\S+)(?: --force-remove-worktree (\S+))?")
_numbers = itertools.count(1)


def new_prompt():
    return f"task-{next(_numbers)}"


class User(threading.Thread):
    def __init__(self, machine, seed, *, is_asked):
        """With `is_asked`, each command waits for this user's approval."""
        super().__init__(daemon=True)
        self.row = None
        self.accepted = []
        self.has_work = True
        """Without, it only answers questions and restarts a session that was cut short."""
        self.is_at_rest = False
        self.prompts_per_session = None
        """After that many it deletes the session and starts another."""
        self.leaves = threading.Event()
        self._machine, self._random = machine, random.Random(seed)
        self.arguments = ["--allowedTools", "Edit" if is_asked else "Bash,Edit"]
        flags = flags_of(parse_arguments(self.arguments))
        self._launch = Launch.of(machine.directory, machine.env, flags, interactive=True)

    def __str__(self):
        row = self.row
        return (
            f"{row.id} is {row.state}: {row.summary} Unheard: {self.unheard}" if row else "No row"
        )

    @property
    def unheard(self):
        return [prompt for prompt in self.accepted if prompt not in self._machine.model.heard]

    def run(self):
        dialer = None
        while not self.leaves.wait(_LOOK_SECONDS):
            dialer = dialer or Dialer(self._machine.runtime, lambda why: None)
            try:
                if link := dialer.attempt():
                    dialer = None
                    self._use(link)
            except RoostError:
                dialer = None

    def _use(self, link):
        with closing(link), suppress(Disconnected, TimeoutError):
            while not self.leaves.wait(_LOOK_SECONDS):
                self._look(link)

    def _look(self, link):
        if not self.row:
            if self.has_work:
                prompt = new_prompt()
                self.row = link.request(f.Dispatch(self._launch, prompt))
                self.accepted.append(prompt)
            self.is_at_rest = not self.row
            return
        # Known before the row is, so that a row at rest is not taken to have left these unheard.
        has_work, unheard = self.has_work, self.unheard
        self.row = row = link.request(f.FindRow(self.row.id), _PATIENCE)
        self.is_at_rest = not (has_work or unheard) and row.state == "done"
        if row.question:
            link.request(Respond(row.session, row.question.id, Answer("yes")), _PATIENCE)
        elif row.state in ("failed", "stopped", "idle") or row.saved_replies:
            self._prompt(link)
        elif row.is_active:
            if has_work and not unheard and self._random.random() < 0.03:
                self._prompt(link)
        # Another prompt would bring along one that Roost had forgotten, and hide that.
        elif has_work and not unheard:
            self._go_on(link)

    def _go_on(self, link):
        if len(self.accepted) < (self.prompts_per_session or float("inf")):
            self._prompt(link)
            return
        delete = partial(f.DeleteRow, self.row.id, self._launch, False)
        outcome = link.request(delete())
        if consent := _CONSENT.search(outcome.message):
            outcome = link.request(delete(*consent.groups()))
        if outcome.is_deleted:
            self.row, self.accepted = None, []

    def _prompt(self, link):
        prompt = new_prompt()
        link.request(f.Reply(self.row.id, prompt, self._launch), _PATIENCE)
        self.accepted.append(prompt)
