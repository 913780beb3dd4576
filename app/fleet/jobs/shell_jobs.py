"""Rows that run a command rather than a model."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

from roost.app.config.errors import RoostError
from roost.app.config.files import MIB
from roost.app.config.launch import Launch
from roost.app.config.project import main_checkout_of
from roost.app.config.secrets import Secrets, check_unmasked
from roost.app.config.settings import SettingsFiles
from roost.app.fleet.jobs.pty_job import PtyJob
from roost.app.fleet.roster import Roster
from roost.app.fleet.wording import one_line
from roost.app.protocol.text import plain_output, printable
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.topics.shell_jobs import JobOutput

Follower = Callable[[JobOutput], None]
_DETAIL_BYTES = 4000
_REPLAYED_BYTES = MIB // 4


class ShellJobs:
    def __init__(self, roster: Roster) -> None:
        self.followers: defaultdict[str, list[Follower]] = defaultdict(list)
        self.running: dict[str, tuple[PtyJob, asyncio.Task[None]]] = {}
        self._roster = roster
        self._stopping: set[str] = set()

    def job(self, row: Row) -> PtyJob:
        if not row.command:
            raise RoostError(f"{row.id} is a conversation, not a shell job.")
        return PtyJob(self._roster.store.folder(row))

    def create(self, launch: Launch, command: str, name: str) -> Row:
        if not command.strip():
            raise RoostError("The command is empty.")
        check_unmasked(command)
        row = self._roster.new_row(
            str(uuid4()),
            launch.directory,
            repository=str(main_checkout_of(Path(launch.directory)) or ""),
            command=Secrets.of_launch(launch).mask(command),
            name=name,
            is_background=True,
        )
        try:
            return self.run(row, launch, command)
        except RoostError:
            self._roster.store.discard(row)
            raise

    def run(self, row: Row, launch: Launch, as_typed: str = "") -> Row:
        """A row has its command without credentials, so one that spelled some out runs once."""
        job, folder = self.job(row), self._roster.store.folder(row)
        settings = SettingsFiles(launch).current()
        env = settings.env | {"CLAUDE_JOB_DIR": str(folder)}
        job.secrets = Secrets.of(settings, launch.paths)
        try:
            job.start(as_typed or row.command, launch, env | {"PWD": launch.directory})
        except (OSError, ValueError) as error:
            raise RoostError(f"Cannot run the command: {error}") from None
        self._roster.add(row)
        self._roster.update(row.id, state="working", ended=None, summary="", detail="")
        self.adopt(row, job)
        return self._roster.require(row.id)

    def adopt(self, row: Row, job: PtyJob | None = None) -> None:
        job = job or self.job(row)
        self._roster.update(row.id, is_loaded=True)
        self.running[row.id] = job, asyncio.create_task(self._see_through(row.id, job))

    def so_far(self, row: Row) -> JobOutput:
        return JobOutput(self.job(row).tail(_REPLAYED_BYTES), row.id not in self.running)

    def text(self, row: Row, size: int = _REPLAYED_BYTES) -> str:
        return printable(plain_output(self.job(row).tail(size).decode(errors="replace"))).rstrip()

    async def stop(self, id: str) -> None:
        if id in self.running:
            job, watcher = self.running[id]
            self._stopping.add(id)
            await asyncio.to_thread(job.kill)
            await watcher

    async def _see_through(self, id: str, job: PtyJob) -> None:
        async for data in job.output(_REPLAYED_BYTES):
            self._tell(id, JobOutput(data))
            if row := self._roster.get(id):
                detail = job.secrets.mask(self.text(row, _DETAIL_BYTES))
                self._roster.update(id, detail=detail, summary=one_line(detail.rpartition("\n")[2]))
        await asyncio.to_thread(job.kill)
        del self.running[id]
        state = "stopped" if id in self._stopping else "done" if job.status == 0 else "failed"
        self._stopping.discard(id)
        if row := self._roster.get(id):
            ending = _describe(job.status) if state == "failed" else ""
            summary = ": ".join(filter(None, (ending, row.summary)))
            self._roster.update(
                id, state=state, summary=summary, ended=time.time(), is_loaded=False
            )
        self._tell(id, JobOutput(b"", has_ended=True))

    def _tell(self, id: str, output: JobOutput) -> None:
        for follower in self.followers.get(id, ()):
            follower(output)


def _describe(status: int | None) -> str:
    return "Killed" if status is None or status < 0 else f"Exit code {status}"
