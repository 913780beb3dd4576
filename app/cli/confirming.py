"""Questions at the shell."""

import sys

from roost.app.config.errors import RoostError
from roost.app.protocol.text import revealed

_YES = ("y", "yes")


def can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def confirms(question: str, *, is_agreed: bool = False) -> bool:
    """It is printed even if `--yes` has agreed to it. With nobody to ask, the answer is no."""
    print(revealed(question), file=sys.stderr)
    if is_agreed or not can_ask():
        return is_agreed
    print("[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in _YES


def answer_to(question: str, advice: str) -> str:
    """Unlike `confirms`, it takes an answer from a pipe. `advice` is for when none comes."""
    print(revealed(question), end=" ", flush=True)
    if not (answer := sys.stdin and sys.stdin.readline()):
        raise RoostError(f"There was no answer. {advice}")
    return answer.strip()


def agrees(question: str, advice: str) -> bool:
    return answer_to(f"{question} [y/N]", advice).lower() in _YES
