"""A repository, a model and the people who work with them."""

import random
import shutil
from contextlib import contextmanager

from tests.faults.agent import LAST_LINE, NOTES, Agent
from tests.faults.enclosure import DISK
from tests.faults.users import User
from tests.kit.machine import Machine


class Office:
    def __init__(self, folder, seed, sessions, pace):
        """`folder` is off the disk that fills."""
        self.folder, self.random = folder, random.Random(seed)
        self.witness = folder / "commands-run"
        self.witness.write_text("")
        self.model = Agent(seed, self.witness, pace)
        self.machine = machine = Machine(DISK, self.model)
        machine.home.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
        machine.repo.write(NOTES, LAST_LINE)
        machine.repo.git("add", NOTES)
        machine.repo.git("commit", "--message", "Start")
        self._sessions = sessions
        self.users = []

    @contextmanager
    def at_work(self):
        for number in range(self._sessions):
            self.users.append(User(self.machine, self.random.random(), is_asked=number % 4 == 3))
        with self.model:
            for user in self.users:
                user.start()
            try:
                yield
            finally:
                self.dismiss()

    def dismiss(self):
        for user in self.users:
            user.leaves.set()

    def keep_evidence(self):
        shutil.copytree(
            self.machine.home.path,
            self.folder / "home",
            symlinks=True,
            ignore=shutil.ignore_patterns("socket"),
            dirs_exist_ok=True,
        )
