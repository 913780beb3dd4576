"""Spending across sessions, added up by day, project or model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from roost.app.client.labels import tokens_label
from roost.app.config.paths import Paths
from roost.app.config.units import dollars_label
from roost.app.protocol import spending
from roost.app.protocol.usage import Spend, Usage

Grouping = Literal["day", "project", "model"]
GROUPINGS: tuple[Grouping, ...] = ("day", "project", "model")
Key = tuple[str, ...]


@dataclass
class Total:
    cost: float = 0
    usage: Usage = Usage()  # noqa: RUF009  (it is frozen)
    requests: int = 0
    unpriced: int = 0
    """Requests to a model whose price is unknown, which `cost` leaves out."""

    @classmethod
    def of(cls, spends: Sequence[Spend]) -> "Total":
        usages = [spend.usage for spend in spends]
        counts = (sum(getattr(u, name) for u in usages) for name in Usage.__struct_fields__)
        costs = [spend.cost for spend in spends if spend.cost is not None]
        return cls(sum(costs), Usage(*counts), len(spends), len(spends) - len(costs))

    def __add__(self, other: "Total") -> "Total":
        return Total(
            self.cost + other.cost,
            self.usage + other.usage,
            self.requests + other.requests,
            self.unpriced + other.unpriced,
        )

    @property
    def dollars(self) -> str:
        if self.unpriced and self.unpriced == self.requests:
            return "unknown"
        return dollars_label(self.cost) + ("+" if self.unpriced else "")

    @property
    def words(self) -> str:
        sent, received = tokens_label(self.usage.sent), tokens_label(self.usage.output)
        return f"{self.dollars}, {sent} tokens in, {received} out"


def read_totals(paths: Paths, last_days: int) -> dict[Key, Total]:
    """By all the `GROUPINGS`. Today counts as one of the days. Blocks."""
    totals, today = dict[Key, Total](), date.today()
    for day in spending.days(paths):
        if (today - day.date).days < last_days:
            spends = defaultdict[Key, list[Spend]](list)
            for charge in day.charges():
                spends[charge.project, charge.model].append(charge.spend)
            totals |= {(str(day.date), *key): Total.of(each) for key, each in spends.items()}
    return totals


def grouped(totals: dict[Key, Total], by: Sequence[Grouping]) -> list[tuple[Key, Total]]:
    """Days in their order, and otherwise the costliest first."""
    sums = defaultdict[Key, Total](Total)
    for key, total in totals.items():
        sums[tuple(key[GROUPINGS.index(name)] for name in by)] += total
    days = slice(1 if by and by[0] == "day" else 0)
    return sorted(sums.items(), key=lambda item: (item[0][days], -item[1].cost, item[0]))


def key_words(key: Key, by: Iterable[Grouping], paths: Paths) -> list[str]:
    return [
        (paths.shorten(Path(part)) if part else "unsaved sessions") if name == "project" else part
        for name, part in zip(by, key, strict=True)
    ]
