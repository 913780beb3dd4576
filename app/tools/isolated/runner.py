"""Running a module of this package in a child, where it can hang or crash and harm no session."""

import asyncio
import pickle
import sys
from typing import TypeVar

from roost.app.config.child import run_child
from roost.app.tools.errors import ToolError

T = TypeVar("T")
TIME_LIMIT = 20


async def run_isolated(module: str, *arguments: object, returns: type[T], seconds: int = 0) -> T:
    """The result of `module.run(*arguments)`."""
    seconds = seconds or TIME_LIMIT
    command = (sys.executable, "-P", "-X", "utf8", "-m", "roost.app.tools.isolated", module)
    try:
        code, output, complaint = await run_child(
            command, "/", None, stdin=pickle.dumps(arguments), seconds=seconds
        )
    except TimeoutError:
        raise ToolError(f"Stopped after {seconds} s. Ask for something narrower.") from None
    if code:
        cause = complaint.decode(errors="replace").strip()[-600:]
        raise ToolError(cause or "The helper was killed.")
    result = await asyncio.to_thread(pickle.loads, output)
    if isinstance(result, ToolError):
        raise result
    assert isinstance(result, returns)
    return result
