"""Where the parser's tree is not the shell's. Each of these has hidden a command from it."""

import re

from tree_sitter import Node

from roost.app.permissions.shell.words import text_of, unescaped

CONFUSING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_RUNS = re.compile(r"`|\$[(\[]|\$\{(?!\w+\})")
_BREAKS_A_WORD = re.compile(r"""[`'"\s;&|<>]|\$\(""", re.ASCII)
_DELIMITER = re.compile(r"""\\?([\w.-]+)|'([\w. -]+)'|"([\w. -]+)\"""")
_ON_ONE_LINE = {
    *("command", "declaration_command", "unset_command", "variable_assignments"),
    *("redirected_statement", "file_redirect", "herestring_redirect", "negated_command"),
}
_UNBROKEN = {"concatenation", "variable_assignment", "simple_expansion"}


def is_doubtful(node: Node, children: list[Node], source: bytes) -> bool:
    match node.type:
        case "word":
            return bool(_BREAKS_A_WORD.search(unescaped(text_of(node))))
        case "comment":
            return source[node.start_byte - 1 : node.start_byte] not in b" \t\n;&|"
        case "ansi_c_string":
            return "'" in unescaped(text_of(node)[2:-1]) or unescaped(text_of(node))[-1] != "'"
        case "string":
            return _has_unlisted_command(node, children, source)
        case "heredoc_body":
            return False
        case "heredoc_redirect" if _misreads_heredoc(children, source):
            return True
        case "expansion":
            return bool(re.search(r"`|[$<>]\(|['\\\n]", text_of(node))) and not _is_default(node)
        case "regex" | "extglob_pattern":
            return bool(re.search(r"`|[$<>]\(|[;\n]", text_of(node)))
        case "``":
            return True
        case "command_substitution" if children[0].type != "$(":
            return bool(re.search(r"[\\#`]", text_of(node).strip()[1:-1]))
    return bool(children) and _skips_text(node, children, source)


def is_quoted_heredoc(redirect: Node) -> bool:
    start = next((child for child in redirect.children if child.type == "heredoc_start"), None)
    return bool(start and text_of(start).startswith(("'", '"', "\\")))


def _is_default(expansion: Node) -> bool:
    """Whether it is like `${name:-$(command)}`, which the parser reads well."""
    kinds = [child.type for child in expansion.named_children]
    return kinds == ["variable_name", "command_substitution"]


def _skips_text(node: Node, children: list[Node], source: bytes) -> bool:
    is_root = node.type == "program"
    blank = b"" if node.type in _UNBROKEN else b" \t" if node.type in _ON_ONE_LINE else b" \t\n"
    position = 0 if is_root else node.start_byte
    for child in children:
        if source[position : child.start_byte].strip(blank):
            return True
        position = child.end_byte
    return bool(source[position : None if is_root else node.end_byte].strip(b" \t\n"))


def _has_unlisted_command(node: Node, children: list[Node], source: bytes) -> bool:
    position, between = node.start_byte, []
    for child in children:
        if child.type in ("command_substitution", "expansion", "arithmetic_expansion"):
            between.append(source[position : child.start_byte])
            position = child.end_byte
    between.append(source[position : node.end_byte])
    return any(_RUNS.search(unescaped(text.decode())) for text in between)


def _misreads_heredoc(children: list[Node], source: bytes) -> bool:
    parts = {child.type: child for child in children}
    start, body, end = (parts.get(f"heredoc_{part}") for part in ("start", "body", "end"))
    if not (start and body and end and (match := _DELIMITER.fullmatch(text_of(start)))):
        return True
    delimiter = re.escape(match[match.lastindex or 0].encode())
    indent = rb"\t*" if "<<-" in parts else b""
    real_end = re.compile(rb"\n%s%s$" % (indent, delimiter), re.M).search(source, start.end_byte)
    if not real_end or real_end.end() != end.end_byte:
        return True
    # The body starts on the next line, whatever the parser has made of that line.
    if source[source.index(b"\n", start.end_byte) : body.start_byte].strip():
        return True
    is_quoted = text_of(start)[0] in "'\"\\"
    return not is_quoted and _has_unlisted_command(body, body.children, source)
