"""Figures as Markdown tables."""

import os
import platform
import re
import statistics
from pathlib import Path

import psutil


def hardware():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()} {platform.release().partition('-')[0]}, "
        f"Python {platform.python_version()}"
    )


def _number(value):
    return f"{value:,.{0 if abs(value) >= 10 else 1 if abs(value) >= 2 else 2}f}"


def _cell(samples, unit):
    if not samples:
        return "failed"
    median = _number(statistics.median(samples)) + (unit if unit in ("", "%", "×") else f" {unit}")
    low, high = _number(min(samples)), _number(max(samples))
    return median if low == high else f"{median} ({low} to {high})"


def _ratio(ours, theirs):
    if not (ours and theirs) or statistics.median(ours) <= 0:
        return ""
    return _number(statistics.median(theirs) / statistics.median(ours)) + "×"


def table(figures):
    """`figures` has the samples of each measure for Roost, and perhaps then for the peer."""
    has_peer = len(figures) == 2
    rows = [["Measure", *figures, *(["Ratio"] if has_peer else [])]]
    for measure in dict.fromkeys(name for each in figures.values() for name in each):
        name, unit = re.fullmatch(r"(.*?)(?: \(([^()]*)\))?", measure).groups("")
        samples = [each.get(measure) for each in figures.values()]
        cells = [_cell(each, unit) for each in samples]
        rows.append([name, *cells, *([_ratio(*samples)] if has_peer else [])])
    return _markdown(rows)


def grid_label(title, row, column, times):
    """Names a figure that belongs in a grid, where a cell has one for each size."""
    return f"{title}\t{row}\t{column}\t{times}"


def tables(figures):
    """The grids, and then a table of the other figures."""
    grids, plain = {}, {contender: {} for contender in figures}
    for contender, measures in figures.items():
        for label, samples in measures.items():
            if "\t" in label:
                title, row, column, _ = label.split("\t")
                cell = grids.setdefault(title, {}).setdefault(row, {}).setdefault(column, [])
                cell.append(f"{statistics.median(samples):,.0f}")
            else:
                plain[contender][label] = samples
    for title, rows in grids.items():
        columns = [*dict.fromkeys(column for cells in rows.values() for column in cells)]
        body = ([row, *("; ".join(rows[row].get(c, ())) for c in columns)] for row in rows)
        yield _markdown([[f"{title}: CPU in ms, at this size; at ten times it", *columns], *body])
    if any(plain.values()):
        yield table(plain)


def _markdown(rows):
    head, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([head, "|---|" + "--:|" * (len(rows[0]) - 1), *body])
