"""The user's `autoMode` lists joined with the built-in ones, and the prompt that they make."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from roost.app.config.schema import AutoMode
from roost.app.permissions.auto import defaults

SPLICE = "$defaults"
BUILT_IN = {
    "environment": defaults.ENVIRONMENT,
    "allow": defaults.ALLOW,
    "soft_deny": defaults.SOFT_DENY,
    "hard_deny": defaults.HARD_DENY,
}
_HEADINGS = {
    "environment": "Environment",
    "allow": "Exceptions to soft blocks",
    "soft_deny": "Soft blocks",
    "hard_deny": "Hard blocks",
}


def effective_lists(custom: AutoMode) -> dict[str, list[str]]:
    lists = {}
    for name, built_in in BUILT_IN.items():
        given = [SPLICE] if getattr(custom, name) is None else getattr(custom, name)
        lists[name] = [
            rule for entry in given for rule in (built_in if entry == SPLICE else [entry])
        ]
    return lists


def dropped_defaults(custom: AutoMode) -> Iterator[str]:
    for name in ("soft_deny", "hard_deny"):
        if (given := getattr(custom, name)) is not None and SPLICE not in given:
            yield (
                f'autoMode.{name} does not hold "{SPLICE}", so none of the built-in blocks in '
                "that list apply."
            )


def system_prompt(custom: AutoMode) -> str:
    sections = (
        "\n".join([f"# {_HEADINGS[name]}\n", *(f"- {rule}" for rule in rules or ["None."])])
        for name, rules in effective_lists(custom).items()
    )
    return "\n\n".join([_instructions(), *sections])


@cache
def _instructions() -> str:
    return Path(__file__).with_name("instructions.md").read_text("utf-8").strip()
