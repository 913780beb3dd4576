"""Commands that run other commands."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from roost.app.permissions.shell.git import without_global_options
from roost.app.permissions.shell.options import is_flag, mentions
from roost.app.permissions.shell.parser import parse
from roost.app.permissions.shell.syntax import UNKNOWN, Command, Word

_SAFE_VARIABLE = re.compile(
    r"(NODE_ENV|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|COLUMNS|LINES|CI|NO_COLOR|FORCE_COLOR|CLICOLOR"
    r"|GOOS|GOARCH|CGO_ENABLED|RUST_LOG|RUST_BACKTRACE|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE"
    r")=[\w.,:/+=@'\"-]*"
)
# What may stand between each of these and its command for an allow rule to see past it.
_TRANSPARENT = {
    name: re.compile(options)
    for name, options in {
        "timeout": r"((-[ks] ?|--(kill-after|signal)[= ])[\w.]+ |--(foreground|preserve-status) )*"
        r"[\d.]+[smhd]? ",
        "nice": r"((-n ?|--adjustment[= ]|-)-?\d+ )?",
        "stdbuf": r"(-[ioe] ?\w+ )+",
        "time": r"(-p )?",
        **dict.fromkeys(("nohup", "command", "builtin", "noglob", "xargs"), ""),
    }.items()
}
# For the others, how many operands come before the command.
_WRAPPERS = {
    **dict.fromkeys(_TRANSPARENT, 0),
    **dict.fromkeys(("env", "sudo", "doas", "watch", "ionice", "setsid", "exec", "coproc"), 0),
    **dict.fromkeys(("nocorrect", "strace", "ltrace", "unbuffer", "caffeinate", "busybox"), 0),
    **dict.fromkeys(("unshare", "nsenter", "parallel", "!", "{", "if", "while", "until"), 0),
    **dict.fromkeys(("then", "do", "else", "elif", "-"), 0),
    **dict.fromkeys(("timeout", "flock", "chroot", "chrt", "taskset", "repeat"), 1),
}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish", "su"}
_TAKE_SCRIPTS = {"watch", "flock", "env", "trap", "script", "parallel", "sudo"}
FIND_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_ASSIGNMENT = re.compile(r"\w+\+?=")
_MOST_NESTED = 24
_ANYTHING = Command((UNKNOWN,))


def core_of(command: Command) -> Command:
    """The command that an allow rule must match: without harmless variables and wrappers."""
    unsafe = tuple(text for text in command.assignments if not _SAFE_VARIABLE.fullmatch(text))
    words = command.words
    for _ in range(_MOST_NESTED):
        if not (words and (options := _TRANSPARENT.get(words[0].value or ""))):
            break
        match = options.match("".join(f"{word.text} " for word in words[1:9]))
        inner = words[1 + match[0].count(" ") :] if match else ()
        if not inner or is_flag(inner[0]):
            break
        words = (*inner, UNKNOWN) if words[0].value == "xargs" else inner
    return command._replace(words=words, assignments=unsafe)


def everything_run_by(command: Command) -> list[Command]:
    """The command and all that it might run in turn, which is what a deny rule must see."""
    found = [command]
    for outer in found:
        found += islice(_run_by(outer), _MOST_NESTED)
        if len(found) > _MOST_NESTED:
            return [*found[:_MOST_NESTED], _ANYTHING]
    return found


def _run_by(command: Command) -> Iterator[Command]:
    program, arguments = command.program, command.words[1:]
    if program == "command" and mentions(arguments[:1], ("-v", "-V")):
        return
    if program in _WRAPPERS:
        # These add to their command, or with -I replace any part of it.
        added = (UNKNOWN,) if program in ("xargs", "parallel") else ()
        for start in _starts(arguments, _WRAPPERS[program]):
            yield Command(_with_blanks(arguments[start:]) + added if added else arguments[start:])
    if program in _TAKE_SCRIPTS:
        yield from _scripts_among(program, arguments)
    elif program in _SHELLS:
        yield from _run_by_shell(arguments)
    elif program == "eval":
        yield from _commands_in(*arguments)
    elif program in ("find", "fd", "fdfind"):
        for index, word in enumerate(arguments, 1):
            if word.spelling in (*FIND_RUNNERS, "-x", "-X", "--exec", "--exec-batch"):
                inner = takewhile(lambda w: w.spelling not in (";", "+"), arguments[index:])
                yield Command(_with_blanks(tuple(inner)))
    elif program == "git" and (rest := without_global_options(arguments)) != arguments:
        yield Command((command.words[0], *rest))


def _with_blanks(words: tuple[Word, ...]) -> tuple[Word, ...]:
    return tuple(w._replace(is_dynamic=True) if "{}" in w.spelling else w for w in words)


def _starts(arguments: tuple[Word, ...], operands: int) -> Iterator[int]:
    """Where the command may start. A word after a flag could be that or the flag's value."""
    may_be_value = False
    for index, word in enumerate(arguments):
        text = word.spelling
        if is_flag(word) or text == "-" or _ASSIGNMENT.match(text):
            may_be_value = is_flag(word) and "=" not in text and text[-1].isalpha()
            continue
        yield index
        if not may_be_value and (operands := operands - 1) < 0:
            return
        may_be_value = False


def _scripts_among(program: str, arguments: tuple[Word, ...]) -> Iterator[Command]:
    takes_one = program in ("watch", "trap", "parallel")
    if takes_one or mentions(arguments, ("-c", "-S", "-s", "--command", "--split-string")):
        for word in arguments:
            script = re.sub(r"^(-[cS]|--[\w-]+=)", "", word.spelling)
            if " " in script or program == "trap":
                yield from _commands_in(word._replace(spelling=script))


def _run_by_shell(arguments: tuple[Word, ...]) -> Iterator[Command]:
    operands = [word for word in arguments if not word.spelling.startswith(("-", "+"))]
    if mentions(arguments, ("-c", "--command")):
        for word in operands:
            yield from _commands_in(word)
    elif mentions(arguments, ("--version", "--help", "-n")):
        return
    elif (
        not operands or operands[0].text.startswith(("<(", "/dev/")) or mentions(arguments, ["-s"])
    ):
        yield _ANYTHING


def _commands_in(*words: Word) -> Iterator[Command]:
    script = parse(" ".join(word.spelling for word in words))
    yield from script.commands
    if not script.is_parsed or any(word.is_dynamic for word in words):
        yield _ANYTHING
