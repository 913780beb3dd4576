"""The `apiKeyHelper` setting: a command that prints the key."""

from collections.abc import Mapping

from roost.app.config.child import Flooded, in_shell, run_child
from roost.app.model.failures import Kind, ModelError

_TIME_LIMIT = 30
_LONGEST_OUTPUT = 64 << 10


async def run_key_helper(
    command: str, directory: str, env: Mapping[str, str], name: str = "apiKeyHelper"
) -> str:
    try:
        code, key, complaint = await run_child(
            in_shell(command), directory, env, seconds=_TIME_LIMIT, most_bytes=_LONGEST_OUTPUT
        )
    except TimeoutError:
        raise ModelError(Kind.FATAL, f"{name} gave no key in {_TIME_LIMIT} s.") from None
    except Flooded:
        message = f"{name} printed over the limit of {_LONGEST_OUTPUT >> 10} KiB."
        raise ModelError(Kind.FATAL, message) from None
    if code or not key.strip():
        cause = complaint.decode(errors="replace").strip()[-400:] or "it printed nothing"
        raise ModelError(Kind.FATAL, f"{name} failed (exit {code}): {cause}")
    return key.decode(errors="replace").strip()
