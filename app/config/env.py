"""Reading switches and numbers from a session's environment."""

from collections.abc import Mapping
from typing import TypeVar

from roost.app.config.errors import RoostError

S = TypeVar("S", bound=str)


def switch(env: Mapping[str, str], name: str, default: bool = False) -> bool:
    value = env.get(name, "").strip().lower()
    return value in ("1", "true", "yes", "on") if value else default


def choice(env: Mapping[str, str], name: str, options: tuple[S, ...]) -> S | None:
    value = env.get(name, "").strip().lower()
    return next((option for option in options if option == value), None)


def number(env: Mapping[str, str], name: str, default: int) -> int:
    value = env.get(name, "").strip()
    if value and not value.isdecimal():
        raise RoostError(f"{name} must be a whole number, not {value!r}.")
    return int(value) if value else default
