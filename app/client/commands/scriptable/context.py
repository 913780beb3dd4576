"""Commands about how full the model's context is."""

import math
from itertools import accumulate

from roost.app.client.commands.registry import command
from roost.app.client.commands.scriptable import AnySession
from roost.app.client.labels import tokens_label
from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import Body, Prose, Table
from roost.app.protocol.topics.conversation import Compact, ContextUsage, MeasureContext

_COLUMNS, _ROWS = 25, 4
_SIGNS = "◆▲■●◉▣"
_FREE, _RESERVED = "·", "╳"


@command("/compact", waits=True)
async def compact(session: AnySession, focus: str = "") -> None:
    """Replace the conversation so far with a summary"""
    await session.request(Compact(session.id, focus))
    # A screen's transcript shows it.
    if not session.launch.interactive:
        session.note("info", "The conversation has been summarised.")


@command("/context")
async def context(session: AnySession, all: str = "") -> None:
    """Show what fills the model's context"""
    if all not in ("", "all"):
        raise RoostError("/context takes nothing, or the word all.")
    usage = await session.request(MeasureContext(session.id))
    used = sum(share.tokens for share in usage.shares)

    def amount(tokens: int) -> str:
        return f"{tokens_label(tokens):>6} {tokens / usage.window:>6.1%}"

    rows = [
        (f"{sign} {share.name}", amount(share.tokens))
        for sign, share in zip(_SIGNS, usage.shares, strict=False)
    ]
    limit = usage.compacts_at or usage.window
    rows.append((f"{_FREE} Free", amount(max(limit - used, 0))))
    if limit < usage.window:
        rows.append((f"{_RESERVED} Held back", amount(usage.window - limit)))
    heading = f"{tokens_label(used)} of {tokens_label(usage.window)} tokens; parts are estimates"
    body: list[Body] = [Prose(_grid(usage), is_picture=True), Table(heading, tuple(rows))]
    body += (
        Table(share.name, tuple((name, amount(tokens)) for name, tokens in share.items))
        for share in usage.shares
        if all and share.items
    )
    await session.tell(f"Context of {session.status.model}", *body, Prose(when_summarised(usage)))


def when_summarised(usage: ContextUsage) -> str:
    if usage.compacts_at is None:
        return "Automatic compaction is off. /compact summarises the conversation."
    size = tokens_label(usage.compacts_at)
    return f"This conversation is summarised at {size} tokens, going by {usage.window_source}."


def _grid(usage: ContextUsage) -> str:
    """Each cell is a hundredth of the window."""
    cells = _COLUMNS * _ROWS
    ends = accumulate(share.tokens for share in usage.shares)
    grid = ""
    for sign, end in zip(_SIGNS, ends, strict=False):
        grid = grid.ljust(math.ceil(end * cells / usage.window), sign)
    grid = grid.ljust(round((usage.compacts_at or usage.window) * cells / usage.window), _FREE)
    grid = grid.ljust(cells, _RESERVED)
    return "\n".join(" ".join(grid[row : row + _COLUMNS]) for row in range(0, cells, _COLUMNS))
