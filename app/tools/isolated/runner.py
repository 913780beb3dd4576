"""Running a module of this package in a child, where it can hang or crash and harm no session."""

import asyncio
import pickle
import sys
from subprocess import PIPE
from typing import TypeVar

from roost.app.tools.errors import ToolError

T = TypeVar("T")
TIME_LIMIT = 20


async def run_isolated(module: str, *arguments: object, returns: type[T]) -> T:
    """The result of `module.run(*arguments)`."""
    command = (sys.executable, "-P", "-X", "utf8", "-m", "roost.app.tools.isolated", module)
    child = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd="/", start_new_session=True
    )
    try:
        async with asyncio.timeout(TIME_LIMIT):
            output, complaint = await child.communicate(pickle.dumps(arguments))
    except TimeoutError:
        raise ToolError(f"Stopped after {TIME_LIMIT} s. Ask for something narrower.") from None
    finally:
        if child.returncode is None:
            child.kill()
    if child.returncode:
        raise ToolError(
            complaint.decode(errors="replace").strip()[-600:] or "The helper was killed."
        )
    result = pickle.loads(output)
    assert isinstance(result, returns)
    return result
