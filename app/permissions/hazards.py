"""Commands that no allow rule vouches for."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from roost.app.permissions.findings import Finding, Need
from roost.app.permissions.folding import folded
from roost.app.permissions.operands import Locator, Unknown
from roost.app.permissions.places import Places
from roost.app.permissions.shell.options import is_flag, mentions, split
from roost.app.permissions.shell.syntax import Command, Word

# An agent must not widen its own permissions, or act for the user, through Roost's command line.
_ROOST_COMMAND = re.compile(
    r"\broost[^\w/]+((trust|daemon|land|rm|purge|project|answer|reply|auto-mode +reset)\b"
    r"|.{0,400}--(permission-|allow|settings|setting-sources|dangerously|add-dir))"
)
_EMPTY_VARIABLE = re.compile(r"\$(\w+|\{\w+\})/+\**")
_HERE = re.compile(r"^(\$PWD|\$\{PWD\}|\$\(pwd\)|`pwd`|~\+)(?=/|$)")
_GLOB_SIGN = re.compile(r"[*?\[]")
_SYSTEM = [Path("/private", name) for name in ("etc", "var", "tmp", "home")]
_PROCESS_FINDERS = {"pgrep", "pidof", "lsof", "ps", "fuser", "ss", "netstat"}
_MOST_TARGETS = 100


def controls_roost(texts: Sequence[str]) -> Iterator[Finding]:
    if any("roost" in text and _ROOST_COMMAND.search(text) for text in map(folded, texts)):
        yield Finding(Need.PERSON, "This command controls Roost itself.")


def kills_others(commands: Sequence[Command], owns: Callable[[int], bool]) -> Iterator[Finding]:
    searches = any(command.program in _PROCESS_FINDERS for command in commands)
    for command in commands:
        program, words = folded(command.program), command.words[1:]
        if program == "kill" and words[:1] not in ((Word.of("-0"),), (Word.of("-l"),)):
            targets = words[1:] if len(words) > 1 and is_flag(words[0]) else words
            if searches and any(word.is_dynamic for word in targets):
                yield Finding(Need.PERSON, "This ends whatever processes a search finds.")
            for word in targets[:_MOST_TARGETS]:
                if (pid := word.spelling.removeprefix("-")).isdecimal() and not owns(int(pid[:9])):
                    yield Finding(Need.PERSON, f"This session did not start process {pid}.")
        elif program in ("pkill", "killall", "killall5") or (
            (program == "fuser" and mentions(words, ("-k", "--kill")))
            or any(word.spelling == "kill-port" for word in command.words[:3])
        ):
            yield Finding(Need.PERSON, "This ends processes by name or port, whoever started them.")


def critical_removals(command: Command, locator: Locator, places: Places) -> Iterator[Finding]:
    if folded(command.program) not in ("rm", "rmdir"):
        return
    operands = dict.fromkeys(split(command.words[1:], ()).operands)
    critical = _with_ancestors(places.paths.home, *places.working, *_SYSTEM)
    above_added = _with_ancestors(*places.working[1:])
    for word in operands:
        if (here := _HERE.sub(".", word.spelling)) != word.spelling:
            word = Word(word.text, here, "$" in here, here if "*" in here else None)
        if word.is_dynamic and _EMPTY_VARIABLE.fullmatch(word.spelling):
            yield Finding(Need.CAUTION, f"If its variable is empty, {word.text} is the whole disk.")
        with suppress(Unknown):
            for path in locator.named_by(word):
                if _is_critical(path, word, critical, above_added, places.paths.home):
                    reason = f"It removes {word.text}: the project, your home or a system folder."
                    yield Finding(Need.CAUTION, reason)
                    return


@lru_cache(maxsize=64)
def _with_ancestors(*folders: Path) -> set[str]:
    return {folded(path) for folder in folders for path in (folder, *folder.parents)}


def _is_critical(
    path: Path, word: Word, critical: set[str], above_added: set[str], home: Path
) -> bool:
    names = {os.path.normpath(path)}
    # `rm link` removes the link, but `rm link/` and `rm link/*` go through it.
    if word.spelling.endswith(("/", "/.")) and os.path.exists(path):
        names.add(os.path.realpath(path))
    elif "/" in word.spelling and os.path.exists(path.parent if word.glob else path):
        names.add(os.path.normpath(os.path.join(os.path.realpath(path.parent), path.name)))
    for name in map(folded, names):
        folder, last = os.path.split(name)
        if name in critical or folder == "/":
            return True
        if word.glob and (
            folder in above_added or (folder == folded(home) and not last.strip(".*"))
        ):
            return True
        if word.glob and _matches_any(name, critical):
            return True
    return False


def _matches_any(pattern: str, paths: set[str]) -> bool:
    start, depth = _GLOB_SIGN.split(pattern, 1)[0], pattern.count("/")
    near = [path for path in paths if path.startswith(start) and path.count("/") == depth]
    return any(fnmatchcase(path, pattern) for path in near)
