"""Reading switches and numbers from a session's environment."""

from collections.abc import Mapping

from roost.app.config.errors import RoostError


def switch(env: Mapping[str, str], name: str, default: bool = False) -> bool:
    value = env.get(name, "").strip().lower()
    return value in ("1", "true", "yes", "on") if value else default


def number(env: Mapping[str, str], name: str, default: int) -> int:
    value = env.get(name, "").strip()
    if value and not value.isdecimal():
        raise RoostError(f"{name} must be a whole number, not {value!r}.")
    return int(value) if value else default
