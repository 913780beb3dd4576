"""A session's shell commands. They outlive a crash of the worker, and never the session."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from roost.app.config.files import make_private_folder
from roost.app.config.launch import OWNER
from roost.app.config.paths import short_hash
from roost.app.config.secrets import Secrets
from roost.app.config.units import size_label
from roost.app.protocol.topics.tasks import TaskKind
from roost.app.tools.background import Task, Tasks
from roost.app.tools.shell.job import OUTPUT_KEPT, OUTPUT_LIMIT, OUTPUT_LOST, Job
from roost.app.tools.shell.processes import kill_strays, strays
from roost.app.tools.shell.profile import capture_script, choose_shell, run_script
from roost.app.tools.shell.relay import FLOODED, Relay

_PROFILE_SECONDS = 10
_BACKGROUND = "background"


class Watch(msgspec.Struct):
    """How a job in the background is followed. It is kept beside the job, for the next worker."""

    description: str = ""
    is_monitor: bool = False
    deadline: float | None = None
    relayed: int = 0
    """How many bytes of its output have become events."""


class Confinement(NamedTuple):
    wrapper: list[str]
    env: Mapping[str, str]


Confiner = Callable[[list[Path], Mapping[str, str]], Awaitable[Confinement]]
"""Given the files that the job itself must write, and its environment."""


class Jobs:
    def __init__(
        self,
        folder: Path,
        umask: int,
        tasks: Tasks,
        announce: Callable[[str, bool], None],
        secrets: Callable[[], Secrets] = Secrets,
    ) -> None:
        """`announce` tells both the user and the model, and wakes the model if told to."""
        self.folder = folder
        self._umask = umask
        self._tasks = tasks
        self._announce = announce
        self._secrets = secrets
        self._profile = folder / "profile"
        self._has_profile = False
        self._confiners: dict[str, Confiner] = {}
        self._watchers: set[asyncio.Task[None]] = set()
        self._releases: set[asyncio.Future[None]] = set()
        adopted = (Job.adopt(record.parent) for record in folder.glob("*/process"))
        self._jobs = {job.id: job for job in adopted if job}
        for job in self._jobs.values():
            if (saved := job.note(_BACKGROUND)) is not None:
                self.move_to_background(job, msgspec.json.decode(saved or "{}", type=Watch))

    def any_running(self) -> bool:
        return bool(self._watchers) or any(job.has_processes() for job in self._jobs.values())

    def has_strays(self) -> bool:
        """Whether a command has left a daemon behind. Blocks."""
        return self.folder.exists() and bool(strays(str(self.folder)))

    def kept_output(self, call: str, most: int) -> str:
        """The end of a command's output, if it was long enough to be kept. Blocks."""
        with (
            suppress(FileNotFoundError),
            (self.folder / _job_id(call) / "output").open("rb") as file,
        ):
            file.seek(max(file.seek(0, os.SEEK_END) - most, 0))
            return file.read().decode(errors="replace")
        return ""

    def find(self, call: str) -> Job | None:
        return self._jobs.get(_job_id(call))

    def confine(self, call: str, confiner: Confiner) -> None:
        self._confiners[call] = confiner

    async def start(
        self,
        call: str,
        command: str,
        directory: Path,
        env: Mapping[str, str],
        *,
        stdout_only: bool = False,
    ) -> Job:
        shell = choose_shell(env)
        if not self._has_profile:
            capture = await self._start(
                "profile", "", shell, capture_script(shell, self._profile), directory, env
            )
            try:
                if not await capture.wait(_PROFILE_SECONDS):
                    self._announce(
                        f"No aliases: {shell} took over {_PROFILE_SECONDS} s to start.", False
                    )
            finally:
                if capture.status is None:
                    await capture.kill()
                self.finish(capture, keep_output=False)
            self._has_profile = True
        script = ('exec 2>|"$1/errors"\n' if stdout_only else "") + run_script(self._profile)
        return await self._start(call, command, shell, script, directory, env)

    async def _start(
        self,
        call: str,
        command: str,
        shell: str,
        script: str,
        directory: Path,
        env: Mapping[str, str],
    ) -> Job:
        folder = self.folder / _job_id(call)
        # A deletion locks the folder of all jobs, and some servers give every call the same id.
        await self._released()
        for stale in ("flooded", "unsaved", "directory", _BACKGROUND):
            (folder / stale).unlink(missing_ok=True)
        program = [shell, "-c", script, shell, str(folder)]
        if confiner := self._confiners.pop(call, None):
            notes = [make_private_folder(folder) / name for name in ("directory", "errors")]
            for note in notes:
                note.touch()
            wrapper, env = await confiner(notes, env)
            program[:0] = wrapper
        env = {**env, OWNER: str(self.folder)}
        job = await Job.start(folder, command, program, directory, env, self._umask)
        self._jobs[job.id] = job
        return job

    def finish(self, job: Job, *, keep_output: bool) -> None:
        """Forget a job, unless it has left processes that must end with the session."""
        if not job.has_processes():
            self._jobs.pop(job.id, None)
            self._release(job, keep_output=keep_output)

    def _release(self, job: Job, *, keep_output: bool) -> None:
        secrets = self._secrets() if keep_output else Secrets()

        def release() -> None:
            job.release(keep_output=keep_output)
            secrets.blot_out(job.output)

        releasing = asyncio.get_running_loop().run_in_executor(None, release)
        releasing.add_done_callback(self._releases.discard)
        self._releases.add(releasing)

    async def _released(self) -> None:
        if self._releases:
            await asyncio.wait(self._releases)

    def wake(self, text: str) -> None:
        self._announce(text, True)

    def keep(self, watching: Coroutine[None, None, None]) -> None:
        """Run something for as long as the session lasts."""
        self._watchers.add(watcher := asyncio.create_task(watching))
        watcher.add_done_callback(self._watchers.discard)

    def move_to_background(self, job: Job, watch: Watch) -> Task:
        _save(job, watch)
        description = watch.description or (job.note("command") or "")[:200]
        kind: TaskKind = "monitor" if watch.is_monitor else "shell"
        task = Task(
            job.id, kind, description, job.kill, job.tail, job.output, time.time() - job.age
        )
        self.keep(self._watch(job, watch, task))
        return self._tasks.add(task)

    async def _watch(self, job: Job, watch: Watch, task: Task) -> None:
        noun = "Monitor" if watch.is_monitor else "Background command"
        name = f"{noun} {job.id} ({task.description[:80]})"
        relay, outcome, is_full = Relay(name, self.wake), "", False
        while not outcome:
            has_ended = await job.wait(0.5)
            if watch.is_monitor and (lines := job.lines_from(watch.relayed)):
                relay.send(lines.decode(errors="replace"))
                watch.relayed += len(lines)
                _save(job, watch)
            if has_ended:
                outcome = describe_end(job)
            elif relay.is_flooded or (watch.deadline and time.time() > watch.deadline):
                outcome = FLOODED if relay.is_flooded else "reached its time limit"
                await job.kill()
            elif not is_full and (is_full := job.size >= OUTPUT_KEPT):
                full = f"{name} has printed {size_label(OUTPUT_KEPT)}. Further output is dropped."
                self._announce(full, False)
        (job.folder / _BACKGROUND).unlink(missing_ok=True)
        self.finish(job, keep_output=True)
        self._tasks.end(task, outcome)
        if not task.is_stopped:
            errors = f" and its stderr in {job.folder / 'errors'}" if watch.is_monitor else ""
            self.wake(f"{name} {outcome}. Its output is in {job.output}{errors}")

    def stop_watching(self) -> None:
        for watcher in self._watchers:
            watcher.cancel()

    async def end_all(self) -> None:
        self.stop_watching()
        await asyncio.gather(*(job.kill() for job in self._jobs.values()))
        if self.folder.exists():
            await asyncio.to_thread(kill_strays, str(self.folder))
        for job in self._jobs.values():
            self._release(job, keep_output=True)
        self._jobs.clear()
        await self._released()
        if self._profile.exists():
            await asyncio.to_thread(self._profile.unlink, missing_ok=True)


def _save(job: Job, watch: Watch) -> None:
    """On a full disk the job is still followed, if only by this worker."""
    with suppress(OSError):
        (draft := job.folder / "draft").write_bytes(msgspec.json.encode(watch))
        draft.replace(job.folder / _BACKGROUND)


def describe_end(job: Job) -> str:
    if job.note("flooded") is not None:
        return f"was stopped after printing {size_label(OUTPUT_LIMIT)}"
    end = "was killed" if job.status is None else f"ended with exit code {job.status}"
    return f"{end}. {OUTPUT_LOST}" if job.has_lost_output else end


def _job_id(call: str) -> str:
    """A call's id comes from the server, so it is not trusted as a file name."""
    return short_hash(call)
