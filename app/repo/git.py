"""Every git call. They run on their own threads, so slow ones starve nothing else."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.protocol.text import readable_name

_threads = ThreadPoolExecutor(4, thread_name_prefix="git")
# A repository's own configuration must not get to run programs behind the user's back.
_NO_PROGRAMS = (
    *("-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"),
    *("-c", "log.showSignature=false", "-c", "submodule.recurse=false"),
    "--no-optional-locks",
)


class GitError(RoostError):
    def __init__(self, message: str, status: int | None = None, output: bytes = b"") -> None:
        super().__init__(message)
        self.status = status
        self.output = output


async def git(directory: Path, env: Mapping[str, str], *arguments: str, timeout: float = 30) -> str:
    """What git prints, as text to show."""
    output = await git_bytes(directory, env, arguments, timeout=timeout)
    return output.decode(errors="replace").removesuffix("\n")


async def git_bytes(
    directory: Path,
    env: Mapping[str, str],
    arguments: Sequence[str],
    *,
    options: Sequence[str] = (),
    stdin: bytes | None = None,
    umask: int = -1,
    timeout: float,
) -> bytes:
    """What git prints. `options` are git's own, and go before the subcommand."""

    def run() -> bytes:
        if not (program := shutil.which("git", path=env.get("PATH"))):
            raise GitError("git is not on PATH.")
        # GitPython would run the command in this process's directory instead.
        if not os.access(directory, os.X_OK):
            raise GitError(f"{directory} is gone or cannot be entered.")
        # Imported here because it takes 150 ms, and many sessions never need it.
        import git as gitpython

        with nullcontext() if stdin is None else tempfile.TemporaryFile() as given:
            if given and stdin:
                given.write(stdin)
                given.seek(0)
            status, output, complaint = gitpython.Git(directory).execute(
                [program, *_NO_PROGRAMS, *options, *arguments],
                istream=given,
                with_extended_output=True,
                with_exceptions=False,
                as_process=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
                kill_after_timeout=timeout,
                env={**env, "GIT_TERMINAL_PROMPT": "0"},
                start_new_session=True,
                umask=umask,
            )
        if status:
            raise GitError(f"git {arguments[0]}: {readable_name(complaint)}", status, bytes(output))
        return bytes(output)

    return await asyncio.get_running_loop().run_in_executor(_threads, run)
