"""What the shell would make of one word."""

import glob
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from tree_sitter import Node

from roost.app.permissions.shell.syntax import Word

_Piece = tuple[Literal["bare", "quoted", "expanding", "expansion"], str]
_ORDINARY = re.compile(r"[\w./:@%+,^-][\w./:@%+,^=~-]*")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPE_IN_QUOTES = re.compile(r'\\([$`"\\])')
_EXPANSION = re.compile(r"`|\$[\w{(\[~=^+#@*?!$-]")
_HOME = re.compile(r"\$(HOME|\{HOME\})(?=/|$)")
_BARE = ("word", "number", "variable_name", "test_operator", "extglob_pattern", "regex")


def text_of(node: Node) -> str:
    return (node.text or b"").decode()


def unescaped(text: str) -> str:
    """`text` with each escaped character blanked, which leaves those that mean something."""
    return _ESCAPE.sub("_", text)


def words_of(nodes: Iterable[Node]) -> tuple[Word, ...]:
    """The parser sometimes splits a word where the shell does not, so neighbours are joined."""
    groups: list[list[Node]] = []
    for node in nodes:
        if groups and groups[-1][-1].end_byte == node.start_byte:
            groups[-1].append(node)
        else:
            groups.append([node])
    return tuple(map(_word, groups))


def _word(nodes: list[Node]) -> Word:
    text = "".join(map(text_of, nodes))
    if _ORDINARY.fullmatch(text) or text in ("[", "[["):
        return Word(text, text)
    pieces = [piece for node in nodes for piece in _pieces(node)]
    spelling = "".join(part for _, part in pieces)
    bare = "".join(part if kind == "bare" else "_" for kind, part in pieces)
    pattern = "".join(part if kind == "bare" else glob.escape(part) for kind, part in pieces)
    expansions = sum(kind in ("expanding", "expansion") for kind, _ in pieces)
    from_home = bare == "~" or bare.startswith("~/")
    if expansions == spelling.count("$") == 1 and "`" not in spelling and _HOME.match(spelling):
        spelling, pattern = _HOME.sub("~", spelling), _HOME.sub("~", pattern)
        from_home, expansions = True, 0
    is_dynamic = bool(expansions) or _expands(bare, from_home)
    is_glob = not is_dynamic and any(sign in bare for sign in "*?[")
    return Word(text, spelling, is_dynamic, pattern if is_glob else None, from_home)


def _expands(bare: str, from_home: bool) -> bool:
    in_braces = bare.partition("{")[2].rpartition("}")[0]
    return (
        "," in in_braces
        or ".." in in_braces
        or "$" in bare[:-1]
        or "(" in bare
        or (bare.startswith("~") and not from_home)
        # In zsh, =rm is the path of rm, and rm} can be rm.
        or ("{" not in bare and bare.endswith("}"))
        or (bare.startswith("=") and bare.strip("=") != "")
    )


def _pieces(node: Node) -> Iterator[_Piece]:
    text = text_of(node)
    if node.type in ("concatenation", "command_name", "variable_assignment"):
        for child in node.children:
            yield from _pieces(child)
    elif node.type in _BARE or not node.is_named:
        for index, part in enumerate(_ESCAPE.split(text)):
            if part:
                yield ("quoted" if index % 2 else "bare"), part
    elif node.type == "raw_string":
        yield "quoted", text[1:-1]
    elif node.type == "ansi_c_string" and "\\" not in text:
        yield "quoted", text[2:-1]
    elif node.type == "process_substitution" and text.startswith("<"):
        yield "quoted", "/dev/stdin"  # A pipe, whose command is judged by itself.
    elif node.type == "string":
        expands = _EXPANSION.search(unescaped(text))
        yield ("expanding" if expands else "quoted"), _ESCAPE_IN_QUOTES.sub(r"\1", text[1:-1])
    else:
        yield "expansion", text
