"""`roost usage`. It reads the accounts on disk, so it starts no service."""

import json
import os
from collections.abc import Sequence
from typing import Any

from roost.app.cli.columns import in_columns
from roost.app.cli.parser import Parser
from roost.app.client.labels import tokens_label
from roost.app.client.spending import (
    GROUPINGS,
    Grouping,
    Key,
    Total,
    grouped,
    key_words,
    read_totals,
)
from roost.app.config.paths import Paths
from roost.app.protocol.text import counted, printable

_COLUMNS = ("Requests", "Input", "Cache read", "Cache write", "Output", "Cost")


def main(arguments: list[str]) -> int:
    parser = Parser("roost usage", description="Print what sessions have cost, at list prices.")
    add = parser.add_argument
    add("--by", choices=GROUPINGS, action="append", help="one table; repeat it to subdivide")
    add("--days", type=int, default=30, metavar="N", help="how far back to go (default: 30)")
    add("--json", action="store_true", help="print an array, for a script")
    options = parser.parse_args(arguments)
    if options.days < 1:
        parser.error("--days takes a number from 1 up")
    paths, chosen = Paths(os.environ), tuple(dict.fromkeys(options.by or ()))
    totals = read_totals(paths, options.days)
    if options.json:
        by = chosen or GROUPINGS
        print(json.dumps([_entry(by, key, total) for key, total in grouped(totals, by)]))
        return 0
    if totals:
        for by in [chosen] if chosen else [(name,) for name in GROUPINGS]:
            print(_table(totals, by, paths), end="\n\n")
    overall = sum(totals.values(), Total())
    print(f"{overall.dollars} in the last {counted(options.days, 'day')}, at list prices.")
    if overall.unpriced:
        print(f"Left out, for lack of a price: {counted(overall.unpriced, 'request')}.")
    return 0


def _entry(by: Sequence[Grouping], key: Key, total: Total) -> dict[str, Any]:
    return {
        **dict(zip(by, key, strict=True)),
        "costUsd": round(total.cost, 6),
        "requests": total.requests,
        "unpricedRequests": total.unpriced,
        "inputTokens": total.usage.input,
        "cacheReadTokens": total.usage.cache_read,
        "cacheWriteTokens": total.usage.cache_write,
        "outputTokens": total.usage.output,
    }


def _table(totals: dict[Key, Total], by: Sequence[Grouping], paths: Paths) -> str:
    rows = [[*(name.capitalize() for name in by), *_COLUMNS]]
    for key, total in grouped(totals, by):
        usage = total.usage
        tokens = map(tokens_label, (usage.input, usage.cache_read, usage.cache_write, usage.output))
        names = map(printable, key_words(key, by, paths))
        rows.append([*names, f"{total.requests:,}", *tokens, total.dollars])
    return in_columns(rows, figures=len(_COLUMNS))
