"""How each kind of transcript entry is drawn."""

from collections.abc import Iterator

from msgspec.structs import replace

from roost.app.client.transcript import USERS_SHELL, Call, Entry, Note, Reply, Said
from roost.app.protocol.dialogs import Diff
from roost.app.protocol.text import counted
from roost.widgets.render.delegation import delegation_parts, delegation_verdict, shows_glimpse
from roost.widgets.render.diff import diff_parts
from roost.widgets.render.parts import (
    Gap,
    Indented,
    Line,
    Listing,
    Markdown,
    Part,
    Span,
    Text,
    chunks,
)

_USERS_LINES = 30
_GLIMPSE_LINES = 8
_GLIMPSE_COLUMNS = 300
_GLIMPSE_DIFF_LINES = 30
_GLIMPSE_PROMPT_LINES = 15
_GLIMPSE_CHARACTERS = 2_000
_NOTE_SIGNS = {"info": ("• ", "muted"), "warning": ("! ", "warning"), "error": ("✗ ", "error")}
_OUTCOME_SIGNS = {
    "done": ("✓", "success"),
    "failed": ("✗", "error"),
    "denied": ("⊘", "warning"),
    "unjudged": ("⊘", "muted"),
    "interrupted": ("⊘", "muted"),
    "unknown": ("?", "warning"),
}


def _is_one_line(entry: Entry | None) -> bool:
    is_thought = isinstance(entry, Reply) and entry.kind == "thinking"
    return is_thought or (isinstance(entry, Call) and not _opens_itself(entry))


def version_of(entry: Entry) -> object:
    """Changes whenever the entry's looks would."""
    match entry:
        case Reply():
            return len(entry.text), entry.is_streaming
        case Call() if agent := entry.delegation:
            return id(agent.started), len(agent.steps), agent.ended is None
        case Call():
            return entry.is_running, entry.output, entry.ended is None
    return None


def entry_parts(entry: Entry, previous: Entry | None, is_open: bool | None) -> Iterator[Part]:
    """`is_open` is None unless the user has folded or unfolded the entry."""
    is_prose = isinstance(entry, Reply) and entry.kind == "text"
    # A run of one-line calls stays together.
    if not is_prose and not (isinstance(entry, Call) and _is_one_line(previous)):
        yield Gap()
    match entry:
        case Said():
            yield from _said(entry.text.strip("\n"), bool(is_open))
        case Reply(kind="text"):
            yield from map(Markdown, entry.pieces())
        case Reply():
            yield from _thinking(entry, bool(is_open))
        case Call():
            yield from _call(entry, is_open)
        case Note():
            sign = _NOTE_SIGNS[entry.level]
            yield Text((entry.text, sign[1]), sign)


def _said(text: str, is_open: bool) -> Iterator[Part]:
    shown = (
        text
        if is_open
        else "\n".join(text[:_GLIMPSE_CHARACTERS].split("\n")[:_GLIMPSE_PROMPT_LINES])
    )
    for index, chunk in enumerate(chunks(shown)):
        yield Text((chunk, "text"), ("  " if index else "> ", "accent bold"), is_tinted=True)
    if shown != text:
        rest = counted(max(text[len(shown) :].count("\n"), 1), "more line")
        yield Text((f"… {rest}", "muted italic"), ("  ", "text"), is_tinted=True)


def _thinking(thought: Reply, is_open: bool) -> Iterator[Part]:
    if is_open:
        yield Line((("▾ Thinking", "muted"),))
        yield from (Markdown(piece, is_aside=True) for piece in thought.pieces())
        return
    text = thought.text.strip()
    gist = (
        text[-400:].rpartition("\n")[2] if thought.is_streaming else text[:400].partition("\n")[0]
    )
    yield Line((("▸ Thinking  ", "muted"), (gist.strip("*# "), "muted italic")))


def _opens_itself(call: Call) -> bool:
    """Edits, failures and running commands show a glimpse without being asked."""
    if call.delegation:
        return shows_glimpse(call.delegation)
    ended = call.ended
    if ended and call.tool == USERS_SHELL:
        return True
    return bool(ended.diff or ended.outcome in ("failed", "unknown") if ended else call.output)


def _call(call: Call, is_open: bool | None) -> Iterator[Part]:
    ended = call.ended
    shows_body = _opens_itself(call) if is_open is None else is_open
    first_line, more, _ = call.subject.strip().partition("\n")
    title = (
        ("▾ " if shows_body else "▸ ", "muted"),
        (call.tool, "text bold"),
        (f" {first_line[:500]}{' …' if more else ''}", "text"),
    )
    yield Line(title, _verdict(call))
    if not shows_body:
        return
    if call.delegation:
        yield from delegation_parts(call.delegation, is_open=bool(is_open))
        return
    if is_open and call.tool == "Bash":
        yield from (Indented(Listing(chunk, "bash")) for chunk in chunks(call.subject))
    if ended and ended.diff:
        yield from _diff(ended.diff, is_whole=bool(is_open))
        return
    lines = (ended.text if ended else call.output).strip("\n").split("\n")
    if ended and lines[0].lower() == ended.summary and ended.outcome != "done":
        del lines[0]
    glimpse = _USERS_LINES if call.tool == USERS_SHELL else _GLIMPSE_LINES
    if not is_open and (hidden := len(lines) - glimpse) > 0:
        lines = lines[hidden:]
        if ended:
            yield Line((("  │ ", "border"), (f"… {counted(hidden, 'more line')}", "muted italic")))
    for chunk in chunks("\n".join(lines if is_open else map(_start_of, lines))) if lines else ():
        yield Text((chunk, "muted"), ("  │ ", "border"), repeats_sign=True)


def _start_of(line: str) -> str:
    return f"{line[:_GLIMPSE_COLUMNS]}…" if len(line) > _GLIMPSE_COLUMNS else line


def _diff(diff: Diff, *, is_whole: bool) -> Iterator[Part]:
    room = sum(len(hunk.lines) for hunk in diff.hunks)
    hidden = 0 if is_whole else max(room - _GLIMPSE_DIFF_LINES, 0)
    room -= hidden
    for part in diff_parts(diff):
        if room > 0:
            yield Indented(part._replace(hunk=replace(part.hunk, lines=part.hunk.lines[:room])))
        room -= len(part.hunk.lines)
    if hidden:
        yield Line(((f"   … {counted(hidden, 'more line')}", "muted italic"),))


def _verdict(call: Call) -> tuple[Span, ...]:
    if call.delegation:
        return delegation_verdict(call.delegation)
    if not (ended := call.ended):
        return (("  running…", "accent"),) if call.is_running else (("  waiting", "muted"),)
    if diff := ended.diff:
        return (f"  +{diff.count('+')}", "success"), (f" −{diff.count('-')}", "error")
    sign, colour = _OUTCOME_SIGNS[ended.outcome]
    summary = " ".join(ended.summary.split()) or ("failed" if ended.outcome == "failed" else "")
    if call.tool == USERS_SHELL and ended.outcome == "done":
        summary = ""  # Its output is right below.
    return (f"  {sign} ", colour), (summary, "muted" if ended.outcome == "done" else colour)
