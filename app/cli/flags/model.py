from argparse import ArgumentParser, Namespace
from typing import Any, get_args

from roost.app.cli.flags.values import items
from roost.app.cli.unsupported import FLAGS, refusal
from roost.app.config.errors import RoostError
from roost.app.config.launch import Effort


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("model").add_argument
    flag("--model", help="opus (default), sonnet, haiku, fable or an id")
    flag("--effort", type=_effort, choices=get_args(Effort), help="how hard the model thinks")
    flag("--fallback-model", metavar="MODELS", help="tried in order when the model is overloaded")
    flag("--betas", nargs="+", action="extend", metavar="NAME", help="extra API betas")


def read(options: Namespace) -> dict[str, Any]:
    return {
        "model": options.model,
        "effort": options.effort,
        "fallback_model": items([options.fallback_model or ""]),
        "betas": items(options.betas),
    }


def _effort(level: str) -> str:
    if (flag := f"--effort {level}") in FLAGS:
        raise RoostError(refusal(flag, FLAGS[flag]))
    return level
