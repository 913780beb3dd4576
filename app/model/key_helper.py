"""The `apiKeyHelper` setting: a command that prints the key."""

import asyncio
from collections.abc import Mapping
from subprocess import DEVNULL, PIPE

from roost.app.config.processes import kill_group
from roost.app.model.failures import Kind, ModelError

_TIME_LIMIT = 30
_LONGEST_OUTPUT = 64 << 10


async def run_key_helper(
    command: str, directory: str, env: Mapping[str, str], name: str = "apiKeyHelper"
) -> str:
    process = await asyncio.create_subprocess_shell(
        command,
        stdin=DEVNULL,
        stdout=PIPE,
        stderr=PIPE,
        cwd=directory,
        env=env,
        start_new_session=True,
    )
    try:
        async with asyncio.timeout(_TIME_LIMIT):
            key, complaint = await asyncio.gather(
                _printed(process.stdout, name), _printed(process.stderr, name)
            )
            await process.wait()
    except TimeoutError:
        raise ModelError(Kind.FATAL, f"{name} gave no key in {_TIME_LIMIT} s.") from None
    finally:
        if process.returncode is None:
            kill_group(process.pid)
    if process.returncode or not key.strip():
        cause = complaint.decode(errors="replace").strip()[-400:] or "it printed nothing"
        raise ModelError(Kind.FATAL, f"{name} failed (exit {process.returncode}): {cause}")
    return key.decode(errors="replace").strip()


async def _printed(stream: asyncio.StreamReader | None, name: str) -> bytes:
    assert stream
    try:
        await stream.readexactly(_LONGEST_OUTPUT + 1)
    except asyncio.IncompleteReadError as whole:
        return whole.partial
    raise ModelError(Kind.FATAL, f"{name} printed over the limit of {_LONGEST_OUTPUT >> 10} KiB.")
