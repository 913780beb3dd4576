"""A repository, a model and the people who work with them."""

import random
import shutil
from contextlib import contextmanager, suppress

from roost.app.config.files import is_locked
from roost.app.protocol.link import Link
from tests.faults.agent import LAST_LINE, NOTES, Agent
from tests.faults.enclosure import DISK
from tests.faults.users import User
from tests.kit import eventually
from tests.kit.machine import Machine

PATIENCE = 200


class Office:
    def __init__(self, folder, seed, sessions, pace):
        """`folder` is off the disk that fills."""
        self.folder, self.random = folder, random.Random(seed)
        self.witness = folder / "commands-run"
        self.witness.write_text("")
        self.model = Agent(seed, self.witness, pace)
        self.machine = machine = Machine(DISK, self.model)
        machine.env["CLAUDE_STREAM_IDLE_TIMEOUT_MS"] = "4000"
        # Every conversation is compacted at 15,000 tokens.
        machine.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = "100000"
        machine.env["CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"] = "15"
        machine.home.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
        machine.repo.write(NOTES, LAST_LINE)
        machine.repo.git("add", NOTES)
        machine.repo.git("commit", "--message", "Start")
        self.users = [
            User(machine, self.random.random(), is_asked=number % 4 == 3)
            for number in range(sessions)
        ]

    @property
    def seated(self):
        """The users who have a session."""
        return [user for user in self.users if user.row]

    @contextmanager
    def at_work(self):
        with self.model:
            for user in self.users:
                user.start()
            try:
                yield
            finally:
                for user in self.users:
                    user.leaves.set()

    def stop_service(self):
        """As `roost daemon stop` does, but it never loses patience and kills."""
        runtime = self.machine.runtime

        def has_stopped():
            with suppress(TimeoutError):
                if link := Link.dial(runtime, "stop"):
                    link.close()
            is_dialling = any(user.is_alive() for user in self.users)
            locks = runtime.supervisor_lock, runtime.worker_lock
            return not (is_dialling or any(map(is_locked, locks)))

        eventually(has_stopped, lambda: "The service does not stop.", PATIENCE)

    def keep_evidence(self):
        shutil.rmtree(self.folder / "home", ignore_errors=True)
        shutil.copytree(
            self.machine.home.path,
            self.folder / "home",
            symlinks=True,
            ignore=shutil.ignore_patterns("socket"),
        )
