"""The languages of dictation, and what a word is in those that have no spaces."""

import math
import re

_NAMES = {
    "cs": "czech čeština",
    "da": "danish dansk",
    "de": "german deutsch",
    "el": "greek ελληνικά",
    "en": "english",
    "es": "spanish español espanol",
    "fr": "french français francais",
    "hi": "hindi हिन्दी हिंदी",
    "id": "indonesian indonesia",
    "it": "italian italiano",
    "ja": "japanese 日本語",
    "ko": "korean 한국어",
    "nl": "dutch nederlands",
    "no": "norwegian norsk nb",
    "pl": "polish polski",
    "pt": "portuguese português portugues",
    "ru": "russian русский",
    "sv": "swedish svenska",
    "th": "thai ไทย",
    "tr": "turkish türkçe",
    "uk": "ukrainian українська",
    "zh": "chinese mandarin 中文 简体中文 繁體中文",
}
_CODES = {name: code for code, names in _NAMES.items() for name in names.split()}
_HAN, _HIRAGANA, _KATAKANA, _THAI = (
    "\u3400-\u9fff",
    "\u3040-\u309f",
    "\u30a0-\u30ff",
    "\u0e00-\u0e7f",
)
_LETTERS_A_WORD = {_HAN: 2, _HIRAGANA: 4, _KATAKANA: 8, _THAI: 5}
_UNSPACED = f"[{''.join(_LETTERS_A_WORD)}\u3000-\u303f\uff00-\uff60]"


def language_code(setting: str | None) -> str | None:
    """For a name or a BCP 47 tag. None if it is not supported."""
    first, *rest = re.split(r"[-_\s()]+", (setting or "").strip().lower() or "en")
    if first in _NAMES:
        return first
    return next((_CODES[word] for word in (first, *rest) if word in _CODES), None)


def count_words(text: str) -> int:
    """Without spaces it is an estimate, from each script's usual length of word."""
    spaced = sum(any(map(str.isalnum, word)) for word in re.sub(_UNSPACED, " ", text).split())
    return spaced + sum(
        math.ceil(len(run) / letters)
        for script, letters in _LETTERS_A_WORD.items()
        for run in re.findall(f"[{script}]+", text)
    )


def gap(left: str, right: str) -> str:
    """The space that belongs between two texts, if one does."""
    if not (left[-1:].strip() and right[:1].strip()) or re.search(_UNSPACED, left[-1] + right[0]):
        return ""
    return "" if left[-1] in "([{" or right[0] in ".,;:!?)]}" else " "


def joined(left: str, right: str) -> str:
    return left + gap(left, right) + right
