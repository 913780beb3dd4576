"""Finding and changing values of one type, wherever they are in a message."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import asdict, replace

T = TypeVar("T")
Part = TypeVar("Part")


def with_each(kind: type[Part], change: Callable[[Part], Part], message: T) -> T:
    """`message` itself, if it holds no such part."""

    def visit(value: Any) -> Any:
        if isinstance(value, kind):
            return change(value)
        if isinstance(value, Struct):
            fields = asdict(value)
            return value if (new := visit(fields)) is fields else replace(value, **new)
        if isinstance(value, dict):
            items = list(value.values())
            return value if (new := visit(items)) is items else dict(zip(value, new, strict=True))
        if isinstance(value, (list, tuple)):
            new = list(map(visit, value))
            return (
                value if all(a is b for a, b in zip(new, value, strict=True)) else type(value)(new)
            )
        return value

    return cast(T, visit(message))


def each(kind: type[Part], message: object) -> list[Part]:
    found: list[Part] = []

    def note(part: Part) -> Part:
        found.append(part)
        return part

    with_each(kind, note, message)
    return found
