"""`roost completion`. The shells' scripts only ask this program what could come next."""

import importlib
import os
from argparse import Action, ArgumentParser
from collections.abc import Iterator
from contextlib import suppress

from roost.app.cli.main import SUBCOMMANDS, command_in, module_of
from roost.app.cli.parser import Described, Parser
from roost.app.config.errors import RoostError
from roost.app.config.launch import MODEL_LINES

_SCRIPTS = {
    "bash": r"""_roost() {
  # Before IFS changes, or the bash 3.2 of macOS would join the words.
  local -a typed=("${COMP_WORDS[@]:1:COMP_CWORD}")
  local IFS=$'\n' word
  COMPREPLY=()
  for word in $(roost completion --next "${typed[@]}"); do
    COMPREPLY+=("$(printf %q "$word")")
  done
}
complete -o default -F _roost roost""",
    "zsh": """_roost() {
  local -a found=(${(f)"$(roost completion --next "${(@Q)words[2,CURRENT]}")"})
  (( $#found )) && compadd -a found || _files
}
compdef _roost roost""",
    "fish": """complete -c roost -a \\
  '(roost completion --next (commandline -opc)[2..] (commandline -ct | string collect -a))'""",
}


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["--next"]:
        *before, typed = arguments[1:] or [""]
        print(*filter(str.isprintable, dict.fromkeys(_matches(before, typed))), sep="\n")
        return 0
    parser = Parser(
        "roost completion",
        description="Print a script that completes commands, flags and session names.",
        epilog='In ~/.bashrc: eval "$(roost completion bash)"',
    )
    parser.add_argument("shell", choices=_SCRIPTS)
    print(_SCRIPTS[parser.parse_args(arguments).shell])
    return 0


def parser_of(command: str | None) -> ArgumentParser:
    """A command's parser, or with None the session's. Asking for help runs nothing."""
    try:
        with Parser.describing():
            importlib.import_module(module_of(command)).main(["--help"])
    except Described as described:
        return described.parser
    raise AssertionError(command)


def _matches(before: list[str], typed: str) -> Iterator[str]:
    flag, sign, value = typed.partition("=")
    if flag.startswith("--") and sign:
        return (f"{flag}={word}" for word in _matches([*before, flag], value))
    # Bash makes a word of the sign.
    before, typed = [word for word in before if word != "="], typed.removeprefix("=")
    return (word for word in _candidates(before, typed) if word.startswith(typed))


def _candidates(before: list[str], typed: str) -> Iterator[str]:
    if not before and not typed.startswith("-"):
        yield from SUBCOMMANDS
        return
    command, words = command_in(before)
    parser = parser_of(command)
    for word in words:
        for action in parser._actions:
            if isinstance(action.choices, dict) and isinstance(action.choices.get(word), Parser):
                parser = action.choices[word]
    if typed.startswith("-"):
        yield from Parser.flags_of(parser)
        return
    flag = parser._option_string_actions.get(before[-1])
    positionals = (action for action in parser._actions if not action.option_strings)
    for action in [flag] if flag and flag.nargs != 0 else positionals:
        yield from _values(action)


def _values(action: Action) -> Iterator[str]:
    yield from action.choices or ()
    if action.dest == "model":
        yield from MODEL_LINES
    if action.dest in ("session", "sessions", "resume"):
        yield from _sessions()


def _sessions() -> Iterator[str]:
    """From the rows on disk, since a Tab must not start the service."""
    from roost.app.config.files import read_object
    from roost.app.config.paths import Paths

    for file in sorted(Paths(os.environ).jobs.glob("*/state.json")):
        with suppress(RoostError, OSError):
            yield from filter(None, (read_object(file).get("name"), file.parent.name))
