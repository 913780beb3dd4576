"""Whether rendering Markdown changed what it says, as `__init__.py` becomes a bold `init.py`."""

import re
from collections import Counter

_LAYOUT = re.compile(
    r"""^(?:[ >]*(?:[-*+]|\d{1,3}[.)]|\#{1,6})(?=\ |$))+(?![ *-]+$)  # Items and headings.
    | ^[ >|:*=~_-]+$  # Rules.
    | (?<![/*])\*\*(?![/*])  # Bold, unless it may be a glob.
    | &\#32;\Z  # Where a long line was cut.
    """,
    re.MULTILINE | re.VERBOSE,
)
# Brackets, bars and backticks only enclose.
_WORD_OR_SIGN = re.compile(r"\w+|[^\s\[\]()<>|`]")


def omits_something(source: str, shown: str) -> bool:
    written = _WORD_OR_SIGN.findall(_LAYOUT.sub(" ", source))
    return bool(Counter(written) - Counter(_WORD_OR_SIGN.findall(shown)))
