from argparse import ArgumentParser, Namespace
from typing import Any

from roost.app.cli.flags.values import positive


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("thinking").add_argument
    flag("--thinking", choices=("adaptive", "disabled"), help="where the model gives a choice")
    flag("--max-thinking-tokens", type=_count, metavar="N", help="for models that take a budget")
    flag("--thinking-display", choices=("summarized", "omitted"), default="summarized")
    flag("--task-budget", type=positive, metavar="N", help="tokens for the model to pace itself by")


def read(options: Namespace) -> dict[str, Any]:
    budget = options.max_thinking_tokens
    is_chosen = options.thinking is not None or budget is not None
    return {
        "thinking": options.thinking != "disabled" and budget != 0 if is_chosen else None,
        "max_thinking_tokens": budget,
        "thinking_display": options.thinking_display,
        "task_budget": options.task_budget,
    }


def _count(value: str) -> int:
    return 0 if value == "0" else positive(value)
