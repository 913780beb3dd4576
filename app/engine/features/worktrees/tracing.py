"""Where a shell script would run, aim git and write, as far as its text shows."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from roost.app.permissions.effects import Runs
from roost.app.permissions.operands import Locator, Unknown
from roost.app.permissions.shell import Command, parse
from roost.app.permissions.shell.git import without_global_options
from roost.app.permissions.shell.syntax import UNKNOWN, Word
from roost.app.permissions.shell.usage import usage_of
from roost.app.permissions.shell.wrappers import everything_run_by

Act = Literal["run in", "aim git at", "write to"]
_MOVES = ("cd", "pushd", "popd")
_GIT_VARIABLE = re.compile(r"GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE)=")
_GIT_OPTION = re.compile(r"(--git-dir|--work-tree|core\.worktree)=", re.IGNORECASE)
_FOLDER_FLAGS = ("-C", "--chdir", "--directory", "--cwd", "--prefix")


class Reach(NamedTuple):
    act: Act
    target: Path | None
    """With its links resolved. None if only running the script would tell."""


def trace(effect: Runs, home: Path) -> Iterator[Reach]:
    locator = Locator(effect.directory, home)
    if not effect.script.is_parsed:
        yield Reach("run in", None)
    for command in effect.script.commands:
        for inner in everything_run_by(command):
            for act, word in _named_places(inner):
                yield from _resolved(act, word, locator)
            if inner.program in _MOVES:
                targets = [word for word in inner.words[1:] if word.value not in ("--", "-P", "-L")]
                target = targets[0] if len(targets) == 1 else None
                locator.change_directory(target, inner is command and command.leads)


def uses_stash(effect: Runs) -> bool:
    """Whether it would put something on the stash, or take whatever is there."""
    for command in (inner for c in effect.script.commands for inner in everything_run_by(c)):
        match [word.spelling for word in command.words[1:]] if command.program == "git" else []:
            case ["stash", "list" | "show" | "create", *_]:
                pass
            case ["stash", "apply", *_, named] if not re.fullmatch(r"-.*|stash.*|\d{1,3}", named):
                pass
            case ["stash", *_]:
                return True
    return False


def _named_places(command: Command) -> Iterator[tuple[Act, Word]]:
    words = command.words
    if words and command.program not in _MOVES:
        yield "run in", UNKNOWN if words[0].is_dynamic else Word.of(".")
    assigned = (word for text in command.assignments for word in _words_in(text))
    for word in (*assigned, *words):
        if _GIT_VARIABLE.match(word.spelling):
            yield "aim git at", _value_of(word)
    if command.program == "git":
        options = words[1 : len(words) - len(without_global_options(words[1:]))]
        yield from (("aim git at", word) for word in _git_places(options))
    elif not (usage := usage_of(command)).only_reads:
        yield from (
            ("write to", word) for word, use in usage.accesses if use in ("write", "remove")
        )
        yield from (("run in", word) for word in _folders_in(words) if not word.is_dynamic)
    yield from (("write to", target) for target, writes in command.redirects if writes)


def _git_places(options: tuple[Word, ...]) -> Iterator[Word]:
    """Each is relative to the `-C` before it."""
    folder = Word.of(".")
    for flag, word in zip((UNKNOWN, *options), options, strict=False):
        if flag.spelling == "-C":
            yield (folder := _under(folder, word))
        elif flag.spelling in ("--git-dir", "--work-tree"):
            yield _under(folder, word)
        elif _GIT_OPTION.match(word.spelling):
            yield _under(folder, _value_of(word))


def _folders_in(words: tuple[Word, ...]) -> Iterator[Word]:
    """Where programs such as `make` and `env` are told to go first."""
    for flag, word in zip((UNKNOWN, *words), words, strict=False):
        if flag.spelling in _FOLDER_FLAGS:
            yield word
        elif "=" in word.spelling and word.spelling.partition("=")[0] in _FOLDER_FLAGS:
            yield _value_of(word)


def _words_in(assignment: str) -> tuple[Word, ...]:
    if not _GIT_VARIABLE.match(assignment):
        return ()
    return parse(f": {assignment}").commands[0].words[1:] or (
        UNKNOWN._replace(spelling=assignment),
    )


def _value_of(word: Word) -> Word:
    value = word.spelling.partition("=")[2]
    return word._replace(spelling=value, from_home=value.startswith("~"))


def _under(folder: Word, word: Word) -> Word:
    if word.is_dynamic or word.from_home or word.spelling.startswith("/"):
        return word
    return folder._replace(spelling=f"{folder.spelling}/{word.spelling}", glob=word.glob)


def _resolved(act: Act, word: Word, locator: Locator) -> Iterator[Reach]:
    try:
        if word.glob and act != "write to":
            raise Unknown
        paths = locator.named_by(word)
    except Unknown:
        yield Reach(act, None)
    else:
        yield from (Reach(act, Path(os.path.realpath(path))) for path in paths)
