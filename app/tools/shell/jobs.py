"""A session's shell commands. They outlive a crash of the worker, and never the session."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path

from roost.app.config.paths import short_hash
from roost.app.tools.shell.job import OUTPUT_KEPT, OUTPUT_LIMIT, Job
from roost.app.tools.shell.profile import capture_script, choose_shell, run_script

_PROFILE_SECONDS = 10
_BACKGROUND = "background"


class Jobs:
    def __init__(self, folder: Path, umask: int, announce: Callable[[str], None]) -> None:
        """`announce` tells both the user and the model about a command in the background."""
        self.folder = folder
        self._umask = umask
        self._announce = announce
        self._profile = folder / "profile"
        self._has_profile = False
        self._watchers: set[asyncio.Task[None]] = set()
        adopted = (Job.adopt(record.parent) for record in folder.glob("*/process"))
        self._jobs = {job.id: job for job in adopted if job}
        for job in self._jobs.values():
            if job.note(_BACKGROUND) is not None:
                self.move_to_background(job)

    def any_running(self) -> bool:
        return any(job.has_processes() for job in self._jobs.values())

    def find(self, call: str) -> Job | None:
        return self._jobs.get(_job_id(call))

    async def start(self, call: str, command: str, directory: Path, env: Mapping[str, str]) -> Job:
        shell = choose_shell(env)
        if not self._has_profile:
            capture = self._start(
                "profile", "", shell, capture_script(shell, self._profile), directory, env
            )
            try:
                if not await capture.wait(_PROFILE_SECONDS):
                    self._announce(f"No aliases: {shell} took over {_PROFILE_SECONDS} s to start.")
            finally:
                if capture.status is None:
                    await capture.kill()
                self.finish(capture, keep_output=False)
            self._has_profile = True
        return self._start(call, command, shell, run_script(self._profile), directory, env)

    def _start(
        self,
        call: str,
        command: str,
        shell: str,
        script: str,
        directory: Path,
        env: Mapping[str, str],
    ) -> Job:
        folder = self.folder / _job_id(call)
        for stale in ("status", "flooded", "directory", _BACKGROUND):
            (folder / stale).unlink(missing_ok=True)
        self._jobs[folder.name] = Job.start(
            folder, command, shell, script, directory, env, self._umask
        )
        return self._jobs[folder.name]

    def finish(self, job: Job, *, keep_output: bool) -> None:
        """Forget a job, unless it has left processes that must end with the session."""
        if not job.has_processes():
            self._jobs.pop(job.id, None)
            job.release(keep_output=keep_output)

    def move_to_background(self, job: Job) -> None:
        (job.folder / _BACKGROUND).touch()
        watcher = asyncio.create_task(self._watch(job))
        self._watchers.add(watcher)
        watcher.add_done_callback(self._watchers.discard)

    async def _watch(self, job: Job) -> None:
        name = f"Background command {job.id} ({(job.note('command') or '')[:80]})"
        is_full = False
        while not await job.wait(1):
            if not is_full and (is_full := job.size >= OUTPUT_KEPT):
                self._announce(
                    f"{name} has printed {OUTPUT_KEPT >> 20} MiB. Further output is dropped."
                )
        (job.folder / _BACKGROUND).unlink(missing_ok=True)
        self.finish(job, keep_output=True)
        self._announce(f"{name} {describe_end(job)}. Its output is in {job.output}")

    async def end_all(self) -> None:
        for watcher in self._watchers:
            watcher.cancel()
        await asyncio.gather(*(job.kill() for job in self._jobs.values()))
        for job in self._jobs.values():
            job.release(keep_output=True)
        self._jobs.clear()
        self._profile.unlink(missing_ok=True)


def describe_end(job: Job) -> str:
    if job.note("flooded") is not None:
        return f"was stopped after printing {OUTPUT_LIMIT / 1e9:g} GB"
    return "was killed" if job.status is None else f"ended with exit code {job.status}"


def _job_id(call: str) -> str:
    """A call's id comes from the server, so it is not trusted as a file name."""
    return short_hash(call)
