"""Yes-or-no questions at the shell."""

import sys

from roost.app.protocol.text import revealed


def confirms(question: str, *, is_agreed: bool = False) -> bool:
    """It is printed even if `--yes` has agreed to it. With nobody to ask, the answer is no."""
    print(revealed(question), file=sys.stderr)
    if is_agreed or not (sys.stdin and sys.stdin.isatty()):
        return is_agreed
    print("[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
