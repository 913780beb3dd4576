"""From text to a `Script`, with tree-sitter."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from roost.app.permissions.shell.doubts import CONFUSING, is_doubtful, is_quoted_heredoc
from roost.app.permissions.shell.syntax import UNKNOWN, Command, Redirect, Script
from roost.app.permissions.shell.words import text_of, words_of

LONGEST_COMMAND = 10_000
_MOST_NODES = 600
_SIMPLE = ("command", "declaration_command", "unset_command")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_CHAINS = ("list", "pipeline", "negated_command", "redirected_statement")
_EXPRESSIONS = ("unary_expression", "binary_expression", "parenthesized_expression")
# These evaluate text as code, or give a name a new meaning.
_OPAQUE = {"function_definition", "subscript", "c_style_for_statement", "((", "=~", "array"}
_PLAIN_EXPANSION = re.compile(r"\$\{#?\w+((:?[-+]|##?|%%?)[\w ./*-]*)?\}")
_PLAIN_ARITHMETIC = re.compile(r"\$\(\([\d\s()*/%+-]*\)\)")
# Upper-case names, and these in zsh, change how later commands are found or behave.
_LOOP_VARIABLE = re.compile(r"(?!(f|cd|man|module_)?path$|.*_proxy$|npm_)[a-z_][a-z\d_]*")
_TEST_SIGNS = {"[", "]", "=", "==", "!=", "!"}
_BACKSLASH = re.compile(rb"\\.", re.DOTALL)


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


@lru_cache(maxsize=32)
def parse(text: str) -> Script:
    if len(text) > LONGEST_COMMAND:
        return Script(text)
    source = text.encode(errors="replace")
    root = _parser().parse(source).root_node
    if b"\\\n" in source and root.descendant_count <= _MOST_NODES:
        root = _parser().parse(source := _join_lines(source, root)).root_node
    if root.descendant_count > _MOST_NODES:
        return Script(text)
    reader = _Reader(source)
    reader.read(root)
    is_parsed = not (root.has_error or reader.has_doubts or CONFUSING.search(text))
    last = reader.commands.get(_last(root).id) if is_parsed else None
    commands = tuple(reader.commands.values())
    return Script(text, commands, is_parsed, is_parsed and reader.is_plain, last)


def _join_lines(source: bytes, root: Node) -> bytes:
    """The shell drops a backslash and its newline before it looks for words."""
    kept, unvisited = bytearray(len(source)), [root]
    while unvisited:
        unvisited += (node := unvisited.pop()).children
        if node.type in ("raw_string", "ansi_c_string", "comment") or (
            node.type == "heredoc_body" and node.parent and is_quoted_heredoc(node.parent)
        ):
            kept[node.start_byte : node.end_byte] = b"\1" * (node.end_byte - node.start_byte)
    return _BACKSLASH.sub(lambda m: m[0] if m[0] != b"\\\n" or kept[m.start()] else b"", source)


class _Reader:
    def __init__(self, source: bytes) -> None:
        self.commands: dict[int, Command] = {}
        self.has_doubts = False
        self.is_plain = True
        self._source = source
        self._trailing: dict[int, list[Node]] = {}
        """Redirections by the command that they follow. The parser hangs them on its chain."""

    def read(self, root: Node) -> None:
        unvisited = [(root, "")]
        while unvisited:
            node, parent = unvisited.pop()
            kind, children = node.type, node.children
            unvisited += ((child, kind) for child in reversed(children))
            self.has_doubts = self.has_doubts or is_doubtful(node, children, self._source)
            self.is_plain = self.is_plain and _is_plain(node)
            if kind == "redirected_statement":
                self._attach_redirects(node, children)
            elif kind in _SIMPLE or node.id in self._trailing:
                self._add(node, children if kind in _SIMPLE else [])
            elif kind == "file_redirect" and parent == "command_substitution":
                self._add(node, [node])
            elif kind == "file_redirect" and parent == "function_definition":
                self.has_doubts = True
            if kind == "test_command":
                self._add_test(node)
            elif kind == "variable_assignment" and parent not in _SIMPLE:
                self._extend(node, Command((), (text_of(node),)))

    def _attach_redirects(self, node: Node, children: list[Node]) -> None:
        redirects = [child for child in children if child.type in _REDIRECTS]
        if not (body := node.child_by_field_name("body")):
            self._add(node, redirects)
            return
        while body.type in _CHAINS and body.named_children:
            body = body.named_children[0 if body.type == "redirected_statement" else -1]
        self._trailing.setdefault(body.id, []).extend(redirects)

    def _add(self, node: Node, parts: list[Node]) -> None:
        words: list[Node] = []
        assignments: list[str] = []
        redirects: list[Redirect] = []
        for part in (*parts, *self._trailing.get(node.id, ())):
            if part.type in _REDIRECTS:
                redirects += _redirects(part, words)
            elif part.type == "variable_assignment" and not words:
                assignments.append(text_of(part))
            else:
                words.append(part)
        words.sort(key=lambda word: word.start_byte)
        leads = bool(words) and words[0].text == b"cd" and _leads(node)
        self.commands[node.id] = Command(
            words_of(words), tuple(assignments), tuple(redirects), leads
        )

    def _add_test(self, node: Node) -> None:
        tokens, unvisited = [], node.children[::-1]
        while unvisited:
            if (token := unvisited.pop()).type in _EXPRESSIONS:
                unvisited += token.children[::-1]
            else:
                tokens.append(token)
        # To the shell, `[` is an ordinary command, which `>` redirects and `||` ends.
        if tokens[0].type == "[":
            signs = {token.type for token in tokens if not token.is_named}
            self.has_doubts |= not signs <= _TEST_SIGNS or "\n" in text_of(node)
        self._extend(node, Command(words_of(tokens)))

    def _extend(self, node: Node, command: Command) -> None:
        before = self.commands.get(node.id, command)
        self.commands[node.id] = command._replace(redirects=before.redirects)


def _redirects(node: Node, words: list[Node]) -> Iterator[Redirect]:
    """Words after the target belong to the command, and are added to `words`."""
    if node.type == "heredoc_redirect":
        words += node.children_by_field_name("argument")
        for child in node.children:
            if child.type == "file_redirect":
                yield from _redirects(child, words)
    if node.type != "file_redirect":
        return
    sign = next((child.type for child in node.children if not child.is_named), "")
    rest = node.children_by_field_name("destination")
    if sign.endswith("-") or not rest:
        words += rest
        return
    length = 1
    while length < len(rest) and rest[length].start_byte == rest[length - 1].end_byte:
        length += 1
    words += rest[length:]
    (target,) = words_of(rest[:length])
    if sign.endswith("&"):
        if not target.text.isdecimal():
            yield Redirect(target._replace(is_dynamic=True), ">" in sign)
    elif rest[0].type != "process_substitution":
        # In zsh, `>! name` writes to name.
        yield Redirect(UNKNOWN if target.text.startswith("!") else target, ">" in sign)


def _is_plain(node: Node) -> bool:
    match node.type:
        case "expansion":
            return bool(_PLAIN_EXPANSION.fullmatch(text_of(node)))
        case "arithmetic_expansion":
            return bool(_PLAIN_ARITHMETIC.fullmatch(text_of(node)))
        case "for_statement":
            variable = node.child_by_field_name("variable")
            return bool(variable and _LOOP_VARIABLE.fullmatch(text_of(variable)))
    return node.type not in _OPAQUE


def _leads(node: Node) -> bool:
    while (parent := node.parent) and parent.type in ("list", "redirected_statement"):
        if any(child.type == "||" for child in parent.children):
            return False
        node = parent
    return bool(parent and parent.type == "program" and parent.child_count == 1)


def _last(node: Node) -> Node:
    while node.type in ("program", "list", "pipeline", "redirected_statement"):
        # In `a && b`, the code may be a's.
        if not node.named_children or any(child.type == "&&" for child in node.children):
            break
        node = node.named_children[0 if node.type == "redirected_statement" else -1]
    return node
