"""What a shell command consists of, according to a real parser."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import PurePath

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

LONGEST_COMMAND = 10_000
# Syntax whose meaning is plain from its text. Anything else can hide a command.
_PLAIN_SYNTAX = {
    *("program", "list", "pipeline", "command", "command_name", "redirected_statement"),
    *("word", "number", "raw_string", "string", "string_content", "concatenation"),
    *("file_redirect", "file_descriptor", "&&", "||", ";", "|", "|&", '"', ">", ">>", ">&", "&>"),
}
_HARMLESS_REDIRECT = re.compile(r"[12]?>&[12]|[12&]?>>? ?/dev/null")
# The parser and the shells disagree about these.
_CONFUSING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]|\\\n|[^\S \t\n]")


@dataclass(frozen=True)
class Command:
    """One simple command."""

    words: tuple[str, ...]
    """As written, quotes included."""
    values: tuple[str | None, ...]
    """What each word means, or None where only the shell can tell."""

    @property
    def program(self) -> str:
        return PurePath(self.values[0] or "").name

    def __str__(self) -> str:
        return " ".join(self.words)


@dataclass(frozen=True)
class Script:
    text: str
    commands: tuple[Command, ...] = ()
    """All of them in order, including those in loops and substitutions."""
    written: tuple[str, ...] = ()
    """The targets of output redirections."""
    is_parsed: bool = False
    is_plain: bool = False
    """Only literal commands, chained or piped, so that `commands` is the whole story."""
    last: Command | None = None
    """The command whose exit code is surely the script's."""


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


@lru_cache(maxsize=32)
def parse(text: str) -> Script:
    if len(text) > LONGEST_COMMAND or (root := _parser().parse(text.encode()).root_node).has_error:
        return Script(text)
    commands: list[Command] = []
    written: list[str] = []
    is_plain = not _CONFUSING.search(text)
    unvisited = [root]
    while unvisited:
        node = unvisited.pop()
        unvisited += reversed(node.children)
        is_plain &= node.type in _PLAIN_SYNTAX
        if command := _command(node):
            commands.append(command)
            is_plain &= command.values[0] is not None
        elif node.type == "word":
            is_plain &= not re.search(r"[\\$`\n{}]", _text(node))
        elif node.type == "file_redirect" and not _HARMLESS_REDIRECT.fullmatch(_text(node)):
            is_plain = False
            if any(">" in child.type for child in node.children):
                targets = node.children_by_field_name("destination")[:1]
                written += (_value(target) or _text(target) for target in targets)
    return Script(
        text, tuple(commands), tuple(written), True, is_plain and bool(commands), _last(root)
    )


def _command(node: Node) -> Command | None:
    if node.type != "command" or not (name := node.child_by_field_name("name")):
        return None
    words = [name.children[0], *node.children_by_field_name("argument")]
    return Command(tuple(map(_text, words)), tuple(map(_value, words)))


def _last(node: Node) -> Command | None:
    while node.type in ("program", "list", "pipeline", "redirected_statement"):
        # In `a && b`, the code may be a's.
        if not node.named_children or any(child.type == "&&" for child in node.children):
            return None
        node = node.named_children[0 if node.type == "redirected_statement" else -1]
    return Command((_text(node),), ("[",)) if node.type == "test_command" else _command(node)


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _value(node: Node) -> str | None:
    text = _text(node)
    match node.type:
        case "word" | "number" if not re.search(r"[\\$`*?\[{]", text):
            return text
        case "raw_string":
            return text[1:-1]
        case "string" if not re.search(r"[\\$`]", text):
            return text[1:-1]
        case "concatenation":
            parts = [_value(child) for child in node.children]
            return None if None in parts else "".join(filter(None, parts))
    return None
