"""Which files a known command uses, and whether that is all it does."""

import re
from itertools import dropwhile, takewhile
from pathlib import PurePath
from typing import NamedTuple

from roost.app.permissions.shell import git
from roost.app.permissions.shell.editors import is_plain_awk, is_plain_sed
from roost.app.permissions.shell.options import Arguments, is_flag, mentions, split
from roost.app.permissions.shell.programs import EDITORS, OTHERS, READERS, Program, Use
from roost.app.permissions.shell.syntax import Command, Word
from roost.app.permissions.shell.wrappers import FIND_RUNNERS

FIND_ACTIONS = {*FIND_RUNNERS, "-delete", "-fprint", "-fprint0", "-fprintf", "-fls", "-files0-from"}
_CONTAINER_QUERIES = ("ps", "images", "logs", "inspect", "version", "info")
_ARITHMETIC_TESTS = {"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}
_FIND_OPTION = re.compile(r"-[HLPEXDdfsx]+|-O\d*|--")
_RECURSIVE = ("-r", "-R", "-d", "--recursive", "--dereference-recursive", "--directories")
_SAFE_WITH_GLOBS = {"grep", "egrep", "fgrep", "wc", "du", "cp", "mv"}
# The environment holds secrets, which are not the agent's to print unasked.
_PRIVATE_VARIABLE = re.compile(r"\$\{?#?(?!(HOME|PWD|PATH|USER|SHELL)\b)[A-Z_]")


class Access(NamedTuple):
    word: Word
    use: Use


class Usage(NamedTuple):
    accesses: tuple[Access, ...] = ()
    only_reads: bool = False
    only_edits: bool = False


def usage_of(command: Command) -> Usage:
    name, words = command.program, command.words[1:]
    if not (program := READERS.get(name) or EDITORS.get(name) or OTHERS.get(name)):
        return Usage()
    arguments, scripts = split(words, program.valued), list[Word]()
    if program.script_flags is not None:
        scripts = arguments.values(program.script_flags)
        if not arguments.has(program.script_flags):
            scripts = arguments.operands[:1]
            del arguments.operands[:1]
    in_place = name == "sed" and mentions(words, ("-i", "-I", "--in-place"), program.valued)
    if in_place:
        program = program._replace(operands="write")
    accesses = _accesses(name, program, arguments, words)
    # A value that the shell splits into several words would name files with the later ones.
    texts = [value for flag, value in arguments.flags if value and flag in program.texts]
    accesses += tuple(Access(word, "read") for word in (*texts, *scripts) if word.may_split)
    is_known = (
        command.is_on_path
        and not command.assignments
        and _has_safe_flags(name, program, words)
        and all(script.value is not None for script in scripts)
        and _has_safe_form(name, words, arguments, scripts)
    )
    edits = in_place or name in EDITORS
    return Usage(accesses, is_known and name in READERS and not edits, is_known and edits)


def _accesses(
    name: str, program: Program, arguments: Arguments, words: tuple[Word, ...]
) -> tuple[Access, ...]:
    use, operands = program.operands, arguments.operands
    if use is None:
        return tuple(Access(word, "list") for word in operands if word.glob)
    if name == "find":
        leading = dropwhile(lambda word: _FIND_OPTION.fullmatch(word.spelling), words)
        return tuple(Access(word, "list") for word in takewhile(lambda w: not is_flag(w), leading))
    if name.endswith("grep") and arguments.has(_RECURSIVE):
        use = "search"
    if use == "search" and not operands:
        operands = [Word.of(".")]
    values = [value for flag, value in arguments.flags if value and flag not in program.texts]
    accesses = [Access(value, "list" if use == "list" else "read") for value in values]
    if name in ("cp", "mv") and operands:
        *operands, destination = operands
        accesses += (Access(word, "write") for word in _destinations(operands, destination))
    return (*accesses, *(Access(word, use) for word in operands))


def _destinations(sources: list[Word], destination: Word) -> list[Word]:
    """If the destination is a folder, each source keeps its name in it."""
    names = (PurePath(source.spelling).name for source in sources if source.value)
    inside = (f"{destination.spelling}/{name}" for name in names)
    return [destination, *(destination._replace(spelling=path) for path in inside)]


def _has_safe_flags(name: str, program: Program, words: tuple[Word, ...]) -> bool:
    if any(_PRIVATE_VARIABLE.search(word.text) for word in words if word.is_dynamic):
        return False
    if not program.unsafe:
        return True
    if name == "printf":
        words = words[:1]
    for word in words:
        # A variable or a glob could turn out to be any flag.
        if word.is_dynamic or (word.glob and name not in _SAFE_WITH_GLOBS):
            return False
        if is_flag(word) and "\\" in word.text.partition("=")[0]:
            return False
    return name == "find" or not mentions(words, program.unsafe, program.valued)


def _has_safe_form(
    name: str, words: tuple[Word, ...], arguments: Arguments, scripts: list[Word]
) -> bool:
    spellings = [word.spelling for word in words]
    match name:
        case "git":
            return git.only_reads(words)
        case "find":
            return FIND_ACTIONS.isdisjoint(spellings)
        case "sed":
            # A backup's suffix can name another folder.
            suffixes = (text for text in spellings if text.startswith(("-i", "--i")))
            return all(is_plain_sed(script.spelling) for script in scripts) and not any(
                "/" in suffix or "*" in suffix for suffix in suffixes
            )
        case "awk":
            has_plain_flags = all(flag in ("-F", "-v") for flag, _ in arguments.flags)
            return has_plain_flags and all(is_plain_awk(script.spelling) for script in scripts)
        case "docker" | "podman":
            return bool(spellings) and spellings[0] in _CONTAINER_QUERIES
        case "man" | "help":
            return not any("/" in text for text in spellings)
        case "uniq":
            return len(arguments.operands) < 2 and not any(word.glob for word in words)
        case "cd":
            return len(words) == 1 and spellings != ["-"]
        case "[[":
            return _ARITHMETIC_TESTS.isdisjoint(spellings)
        case "printf":
            # In zsh, a numeric format evaluates its argument, and %n assigns to it.
            return not any("[" in word.spelling or word.is_dynamic for word in words[1:]) or (
                not re.search(r"%[^s%]", spellings[0])
            )
    return True
