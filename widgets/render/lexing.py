"""Choosing a Pygments lexer, and giving its tokens their colours."""

from functools import cache, lru_cache
from pathlib import PurePath
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, get_all_lexers
from pygments.token import Token
from rich.segment import Segment
from rich.style import Style

from roost.themes.palettes import Palette
from roost.widgets.render.rows import style

_COLOUR_OF = {
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.String: "string",
    Token.Number: "number",
    Token.Keyword.Constant: "number",
    Token.Name.Attribute: "number",
    Token.Name.Function: "function",
    Token.Name.Class: "function",
    Token.Name.Tag: "function",
    Token.Name.Builtin: "accent",
    Token.Name.Decorator: "accent",
    Token.Keyword.Type: "accent",
    Token.Comment: "muted",
    Token.Generic.Inserted: "success",
    Token.Generic.Deleted: "error",
    Token.Generic.Heading: "function",
    Token.Generic.Subheading: "function",
}


def coloured(code: str, palette: Palette, language: str, path: str) -> list[Segment]:
    """Empty if the language is unknown."""
    lexer = _lexer(language.lower() or _language_of(PurePath(path)))
    runs: list[Segment] = []
    for kind, text in lexer.get_tokens(code) if lexer else ():
        colour = _style_of(kind, palette)
        if runs and runs[-1].style is colour:
            text = runs.pop().text + text
        runs.append(Segment(text, colour))
    # Lexers add a final newline.
    if runs and not code.endswith("\n"):
        runs[-1] = Segment(runs[-1].text.removesuffix("\n"), runs[-1].style)
    return runs


@cache
def _languages() -> dict[str, list[str]]:
    """By file name or `*.suffix`. Pygments' own search compiles every pattern, for each file."""
    languages: dict[str, list[str]] = {}
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns:
            languages.setdefault(pattern, []).extend(aliases[:1])
    return languages


def _language_of(path: PurePath) -> str:
    found = _languages().get(path.name) or _languages().get(f"*{path.suffix}", [])
    return "".join(found) if len(found) < 2 else _likeliest(tuple(found))


@cache
def _likeliest(languages: tuple[str, ...]) -> str:
    classes = {language: find_lexer_class_by_name(language) for language in languages}
    return max(classes, key=lambda name: (classes[name].priority, classes[name].__name__))


def is_language(name: str) -> bool:
    return any(name in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))


@lru_cache(maxsize=256)
def _lexer(language: str) -> Lexer | None:
    # For a name that it does not know, Pygments would search every installed package.
    return find_lexer_class_by_name(language)(stripnl=False) if is_language(language) else None


@cache
def _style_of(kind: Any, palette: Palette) -> Style | None:
    while kind and kind not in _COLOUR_OF:
        kind = kind.parent
    return style(getattr(palette, _COLOUR_OF[kind])) if kind else None
