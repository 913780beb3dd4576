"""A subagent in the transcript: its latest steps while it works, and all of it when unfolded."""

from collections.abc import Iterator

from roost.app.client.delegations import Delegation
from roost.app.protocol.text import counted
from roost.widgets.render.parts import Line, Part, Span, Text, chunks

_GLIMPSE_STEPS = 3
_BAR: Span = ("  │ ", "border")
_SIGNS = {"done": ("✓", "success"), "failed": ("✗", "error"), "stopped": ("⊘", "muted")}


def shows_glimpse(delegation: Delegation) -> bool:
    ended = delegation.ended
    return ended.outcome == "failed" if ended else bool(delegation.steps)


def delegation_verdict(delegation: Delegation) -> tuple[Span, ...]:
    if not (ended := delegation.ended):
        is_detached = delegation.started and delegation.started.in_background
        return (("  in the background…" if is_detached else "  running…", "accent"),)
    sign, colour = _SIGNS[ended.outcome]
    if ended.outcome == "done":
        return (f"  {sign} ", colour), (ended.summary, "muted")
    return ((f"  {sign} {ended.outcome}", colour),)


def delegation_parts(delegation: Delegation, *, is_open: bool) -> Iterator[Part]:
    steps, ended = delegation.steps, delegation.ended
    if not is_open and (hidden := len(steps) - _GLIMPSE_STEPS) > 0:
        yield Line((_BAR, (f"… {counted(hidden, 'earlier step')}", "muted italic")))
    for step in steps if is_open else steps[-_GLIMPSE_STEPS:]:
        yield Line((_BAR, (step, "muted")))
    if ended:
        for chunk in chunks(ended.report):
            yield Text((chunk, "text"), _BAR, repeats_sign=True)
    if is_open:
        yield Line((_BAR, ("/agents opens its whole transcript", "muted italic")))
