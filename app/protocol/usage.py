from msgspec import Struct
from msgspec.structs import astuple


class Usage(Struct, frozen=True, omit_defaults=True):
    """Counts of tokens, and of searches made by the server."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    web_searches: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def sent(self) -> int:
        return self.input + self.cache_read + self.cache_write


class Spend(Struct, frozen=True):
    usage: Usage = Usage()
    cost: float | None = 0.0
    """US dollars; None if the model's price is unknown."""

    def __add__(self, other: "Spend") -> "Spend":
        cost = None if self.cost is None or other.cost is None else self.cost + other.cost
        return Spend(self.usage + other.usage, cost)
