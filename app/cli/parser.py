import argparse
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NoReturn

from roost.app.config.errors import RoostError


def _formatter(prog: str) -> argparse.HelpFormatter:
    """One is made for every flag, and left to itself each would ask the terminal for its width."""
    return argparse.RawDescriptionHelpFormatter(prog, width=_width())


@cache
def _width() -> int:
    return max(os.get_terminal_size(1).columns - 2, 40) if os.isatty(1) else 78


class Described(Exception):
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self.parser = parser


class Parser(argparse.ArgumentParser):
    """Bad arguments exit with 1, as Claude Code's do, and flags are never abbreviated."""

    _is_describing = False

    def __init__(self, prog: str, **options: Any) -> None:
        super().__init__(
            prog,
            allow_abbrev=False,
            formatter_class=_formatter,
            **options,
        )

    @classmethod
    @contextmanager
    def describing(cls) -> Iterator[None]:
        """Within this, asking for help raises `Described` instead."""
        cls._is_describing = True
        try:
            yield
        finally:
            cls._is_describing = False

    def print_help(self, file: Any = None) -> None:
        if self._is_describing:
            raise Described(self)
        super().print_help(file)

    @staticmethod
    def flags_of(parser: argparse.ArgumentParser) -> list[str]:
        shown = (action for action in parser._actions if action.help != argparse.SUPPRESS)
        return [flag for action in shown for flag in action.option_strings]

    def help_by_flag(self) -> dict[str, str | None]:
        return {flag: action.help for flag, action in self._option_string_actions.items()}

    def error(self, message: str) -> NoReturn:
        stray = message.partition("unrecognized arguments: ")[2].partition(" ")[0]
        meant = nearest(stray.partition("=")[0], self.flags_of(self))
        hint = f"Did you mean {meant}?" if meant else f"See `{self.prog} --help`."
        raise RoostError(f"{message}\n{hint}")


def nearest(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, known, 1, 0.8)), None)


def around_dashes(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Those before the first `--`, and the rest, starting with it."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return arguments[:end], arguments[end:]
