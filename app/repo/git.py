"""Every git call. They run on their own threads, so slow ones starve nothing else."""

import asyncio
import shutil
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from roost.app.config.errors import RoostError

_threads = ThreadPoolExecutor(4, thread_name_prefix="git")
# A repository's own configuration must not get to run programs when Roost only looks.
_LOOK_ONLY = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "--no-optional-locks")


class GitError(RoostError):
    pass


async def git(directory: Path, env: Mapping[str, str], *arguments: str, timeout: float = 30) -> str:
    def run() -> str:
        if not (program := shutil.which("git", path=env.get("PATH"))):
            raise GitError("git is not on PATH.")
        # Imported here because it takes 150 ms, and many sessions never need it.
        import git as gitpython

        status, output, complaint = gitpython.Git(directory).execute(
            [program, *_LOOK_ONLY, *arguments],
            with_extended_output=True,
            with_exceptions=False,
            as_process=False,
            stdout_as_string=False,
            kill_after_timeout=timeout,
            env={**env, "GIT_TERMINAL_PROMPT": "0"},
            start_new_session=True,
        )
        if status:
            raise GitError(f"git {arguments[0]}: {complaint}")
        return bytes(output).decode(errors="replace")

    return await asyncio.get_running_loop().run_in_executor(_threads, run)
