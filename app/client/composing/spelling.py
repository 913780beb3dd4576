"""Finding misspelt words with aspell, hunspell or ispell, which share a protocol."""

import asyncio
import re
import shutil
from collections.abc import Callable, Iterator, Mapping

from roost.app.client.composing.rows import Row
from roost.app.config.child import run_child
from roost.app.config.schema import Spellcheck

_PAUSE_SECONDS = 0.15
_LIMIT_SECONDS = 5
_LONGEST_WORD = 40
_ARGUMENTS = {
    "aspell": ("-a", "--encoding=utf-8", "--dont-suggest"),
    "hunspell": ("-a", "-i", "utf-8"),
    "ispell": ("-a",),
}
# Anything in backticks is skipped, and so is a word that touches a digit or a sign of code.
_WORD = re.compile(
    r"""`[^`\n]*`|(?<![^\s("'])([^\W\d_]+(?:'[^\W\d_]+)?)(?=[.,;:!?)"']*(?:\s|\Z))"""
)
_WRONG = re.compile(r"^[&#?] (\S+)", re.MULTILINE)
_CONTEXT = 200


class Speller:
    def __init__(
        self, env: Mapping[str, str], on_news: Callable[[], None], warn: Callable[[str], None]
    ) -> None:
        self._env, self._on_news, self._warn = env, on_news, warn
        self._settings = Spellcheck()
        self._is_wrong: dict[str, bool] = {}
        self._unchecked: set[str] = set()
        self._checking: asyncio.Task[None] | None = None
        self._has_failed = False

    def misspelt(self, text: str, row: Row, cursor: int, settings: Spellcheck) -> set[int]:
        """The row's positions that are known to be in a wrong word. New words are looked up."""
        if settings != self._settings:
            self._settings, self._is_wrong, self._has_failed = settings, {}, False
        if not settings.enabled or self._has_failed:
            return set()
        # The word under the user's fingers is not wrong yet.
        words = [word for word in _words(text, row) if word.end() != cursor]
        self._unchecked |= {word[0] for word in words} - self._is_wrong.keys()
        if self._unchecked and not self._checking:
            self._checking = asyncio.create_task(self._check())
        return {at for word in words if self._is_wrong.get(word[0]) for at in range(*word.span())}

    def close(self) -> None:
        if self._checking:
            self._checking.cancel()

    async def _check(self) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        words, self._unchecked = self._unchecked, set()
        try:
            wrong = await self._wrong_among(words)
            self._is_wrong |= {word: word in wrong for word in words}
        except OSError as error:
            self._has_failed = True
            self._warn(f"Spell checking is off: {str(error) or 'it took too long.'}")
        self._checking, self._unchecked = None, set()
        self._on_news()

    async def _wrong_among(self, words: set[str]) -> set[str]:
        settings = self._settings
        names = list(_ARGUMENTS) if settings.checker == "auto" else [settings.checker]
        if not (
            name := next((n for n in names if shutil.which(n, path=self._env.get("PATH"))), "")
        ):
            raise OSError(f"install {' or '.join(names)}.")
        language = ("-d", settings.language) if settings.language else ()
        # The caret says that a line is text, and no command to the checker.
        lines = "".join(f"^{word}\n" for word in words).encode()
        command = (name, *_ARGUMENTS[name], *language)
        ended = await run_child(command, ".", self._env, stdin=lines, seconds=_LIMIT_SECONDS)
        if ended.code:
            raise OSError(f"{name}: {ended.stderr.decode(errors='replace').strip()[:200]}")
        return set(_WRONG.findall(ended.stdout.decode(errors="replace")))


def _words(text: str, row: Row) -> Iterator[re.Match[str]]:
    for match in _WORD.finditer(text, max(row.start - _CONTEXT, 0), row.end + _LONGEST_WORD):
        word = match[1] or ""
        is_prose = word[1:].islower() and len(word) < _LONGEST_WORD and max(word) < "\u0900"
        if is_prose and match.end() > row.start and match.start() < row.end:
            yield match
