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
    head, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([head, "|---|" + "--:|" * (len(rows[0]) - 1), *body])
