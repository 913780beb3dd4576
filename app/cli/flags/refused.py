from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from typing import Any, NoReturn

from roost.app.cli.unsupported import FLAGS, refusal
from roost.app.config.errors import RoostError


class _Refuse(Action):
    def __call__(self, parser: object, options: object, values: object, flag: Any = "") -> NoReturn:
        raise RoostError(refusal(flag, FLAGS[flag]))


def add(parser: ArgumentParser) -> None:
    names = (name for name in FLAGS if " " not in name)
    parser.add_argument(*names, nargs="?", action=_Refuse, help=SUPPRESS)


def read(options: Namespace) -> dict[str, Any]:
    return {}
