import argparse
from typing import Any, NoReturn

from roost.app.config.errors import RoostError


class Parser(argparse.ArgumentParser):
    """Bad arguments exit with 1, as Claude Code's do, and flags are never abbreviated."""

    def __init__(self, prog: str, **options: Any) -> None:
        super().__init__(
            prog,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            **options,
        )

    def error(self, message: str) -> NoReturn:
        raise RoostError(f"{message}\nSee `{self.prog} --help`.")
