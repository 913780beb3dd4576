"""Where words start and end. A word is a run of characters of one kind."""

import unicodedata

from roost.keymaps.buffer import after, before
from roost.keymaps.vim.lines import is_empty_line, is_line_end

# These scripts put no spaces between words, so a change of script has to do.
_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL")


class Words:
    def __init__(self, text: str, *, is_big: bool) -> None:
        """Big words are broken only by blanks."""
        self._text, self._is_big = text, is_big

    def is_blank(self, at: int) -> bool:
        return not self._text[at : at + 1].strip()

    def run_start(self, at: int) -> int:
        """The start of the word, or of the blanks, that `at` is in. Runs stay within a line."""
        text, kind = self._text, self._kind(at)
        while at and text[at - 1] != "\n" and self._kind(before(text, at)) == kind:
            at = before(text, at)
        return at

    def run_end(self, at: int) -> int:
        kind = self._kind(at)
        while not is_line_end(self._text, at) and self._kind(at) == kind:
            at = after(self._text, at)
        return at

    def next_start(self, at: int) -> int:
        """An empty line counts as a word."""
        text = self._text
        at = after(text, at) if self.is_blank(at) else self.run_end(at)
        while at < len(text) and self.is_blank(at) and not is_empty_line(text, at):
            at += 1
        return at

    def next_end(self, at: int) -> int:
        """Just past the word that is at `at` or follows it."""
        while at < len(self._text) and self.is_blank(at):
            at += 1
        return self.run_end(at)

    def previous_start(self, at: int) -> int:
        at = before(self._text, at)
        while at and self.is_blank(at) and not is_empty_line(self._text, at):
            at = before(self._text, at)
        return self.run_start(at)

    def _kind(self, at: int) -> str:
        if self.is_blank(at):
            return "blank"
        character = self._text[at]
        if self._is_big or character == "_" or (character < "\u3000" and character.isalnum()):
            return "word"
        category = unicodedata.category(character)
        if category == "Co":
            return character  # A placeholder is a word by itself.
        if category == "So" and character > "\u2000":
            return "emoji"
        if not character.isalnum():
            return "punctuation"
        name = unicodedata.name(character, "")
        return next((script for script in _SCRIPTS if name.startswith(script)), "word")
