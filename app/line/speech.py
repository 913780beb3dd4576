"""Text as it should be heard: words where the desktop has signs, and no drawing."""

import re
from collections.abc import Iterable, Iterator

from roost.app.client.omissions import omits_something
from roost.app.line.markdown import MarkdownReader
from roost.app.protocol.dialogs import Body, Code, Diff, Prose, Table
from roost.app.protocol.text import counted, plain_output, revealed

_BOXES = "\u2500-\u259f"
_DRAWING = re.compile(f" *[{_BOXES}][ {_BOXES}]*")
_SPINNER = re.compile("[\u2800-\u28ff]+ ?")
_RULE = re.compile(r"([-=_*#~.+])\1{4,}")
_SIGNS = re.compile("[\u25a0-\u25ff⏵⏸⚠↳✻]+ ?")


def undrawn(text: str) -> str:
    return _DRAWING.sub(lambda run: " " if run.start() else "", text)


def worded(text: str) -> str:
    """For Roost's own phrases, which the desktop shows too."""
    return _SIGNS.sub("", undrawn(text)).replace(" · ", ", ").replace("←", "left")


def exact(text: str) -> str:
    """For what may be approved: nothing is dropped, and nothing invisible stays so."""
    shown = "\t".join(map(revealed, text.split("\t")))
    return re.sub(f"[{_BOXES}]+", lambda run: f"<{counted(len(run[0]), 'box character')}>", shown)


def phrase(*parts: str) -> str:
    return worded(", ".join(" ".join(part.split()) for part in parts if part.strip()))


def output_lines(output: str) -> list[str]:
    """A program's output, without its rules, frames and spinners."""
    lines = (undrawn(_SPINNER.sub("", line)) for line in plain_output(output).split("\n"))
    return [_RULE.sub(r"\1\1\1", line).rstrip() for line in lines if line.strip()]


def markdown_lines(text: str) -> list[str]:
    return prose_lines(MarkdownReader().read(text, is_whole=True))


def prose_lines(lines: Iterable[str]) -> list[str]:
    return [line for line in map(undrawn, lines) if line.strip()]


def labelled(label: str, lines: list[str]) -> list[str]:
    return [f"{label}: {line}" for line in lines[:1]] + lines[1:]


def diff_lines(diff: Diff) -> Iterator[str]:
    yield f"{exact(diff.path)}: {counted(diff.count('+'), 'line')} added, {diff.count('-')} removed"
    for hunk in diff.hunks:
        for number, line in hunk.numbered():
            if verb := {"+": "added", "-": "removed"}.get(line[0]):
                yield f"{verb}: {number}: {exact(line[1:]) if line[1:].strip() else 'blank'}"


def body_lines(body: Iterable[Body]) -> Iterator[str]:
    for section in body:
        match section:
            case Prose(is_picture=True):
                pass
            case Prose(is_markdown=True):
                lines = markdown_lines(section.text)
                is_lossy = section.is_to_approve and omits_something(section.text, "\n".join(lines))
                yield from exact(section.text).splitlines() if is_lossy else lines
            case Prose() | Code():
                yield from exact(section.text).splitlines()
            case Diff():
                yield from diff_lines(section)
            case Table():
                if section.title:
                    yield f"{worded(section.title)}:"
                for term, meaning in section.rows:
                    yield ": ".join(filter(None, (phrase(term.lstrip("·")), phrase(meaning))))
