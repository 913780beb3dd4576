"""Whether rendering Markdown left words out, such as a link's title or a surplus cell."""

import re
from collections import Counter

_FENCE_LANGUAGE = re.compile(r"(?:```|~~~) ?\w{1,16}$", re.MULTILINE)
_WORD = re.compile(r"[^\W\d_]+")


def omits_words(source: str, shown: str) -> bool:
    written = _WORD.findall(_FENCE_LANGUAGE.sub("", source))
    return bool(Counter(written) - Counter(_WORD.findall(shown)))
