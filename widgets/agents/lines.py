"""How the list's entries are drawn. A line is a value, so its strip can be cached."""

from functools import lru_cache
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from roost.app.client.agents import words
from roost.app.client.agents.groups import Group, More
from roost.app.protocol.text import printable
from roost.app.protocol.topics.fleet import Row
from roost.keymaps.actions import key_for
from roost.themes.palettes import Palette
from roost.widgets.render.parts import Span, styled
from roost.widgets.render.rows import fitted, style, truncate, width_of

_COST_FROM_WIDTH = 76


class ListLine(NamedTuple):
    start: tuple[Span, ...] = ()
    end: tuple[Span, ...] = ()
    link: str = ""
    """Where the first span of `end` leads."""
    bar: str = ""
    """The colour of the mark beside the selected entry."""
    is_tinted: bool = False


class RowLook(NamedTuple):
    """What the rows on screen have in common."""

    width: int
    name_width: int
    has_two_lines: bool
    with_state: bool
    with_links: bool
    now: float
    frame: int
    age_width: int


def group_lines(group: Group) -> list[ListLine]:
    is_waiting = group.title == "Needs input" and group.rows
    colour = "warning" if is_waiting else "muted"
    name = f"▸ {group.title}" if group.is_collapsed else group.title
    title: tuple[Span, ...] = ((name, f"{colour} bold"),)
    if group.description:
        return [ListLine(title), ListLine(((f"  {group.description}", "muted"),))]
    key = key_for("app:inbox") if is_waiting else ""
    hint = ((key, "text"), (" inbox", "muted")) if key else ()
    return [ListLine((*title, (f"  {len(group.rows)}", "muted")), hint)]


def more_lines(more: More) -> list[ListLine]:
    return [ListLine(((f"  … {more.hidden} more", "muted"),))]


def row_lines(row: Row, look: RowLook, *, is_bold: bool, warning: str) -> list[ListLine]:
    sign, sign_colour = words.sign(row, look.frame)
    name = " ".join(printable(row.label).split())
    if not look.has_two_lines:
        name = fitted(name, look.name_width)
    colour = ("muted" if row.is_offline else row.colour or "text") + (" bold" if is_bold else "")
    lead = ((f"{sign} ", sign_colour), (name, colour))
    summary = ((warning, "error"),) if warning else words.summary(row, with_state=look.with_state)
    end: list[Span] = []
    link = ""
    if pulls := words.pulls_label(row):
        end += (pulls, (" ", "muted"))
        link = row.pulls[0].url if look.with_links and len(row.pulls) == 1 else ""
    if row.host:
        end.append((f"@{printable(row.host)} ", "muted"))
    if look.width >= _COST_FROM_WIDTH:
        share, colour_of_share = words.context(row)
        end += ((share.rjust(4), colour_of_share), (words.cost(row).rjust(7), "muted"))
    end.append((words.age(row, look.now).rjust(look.age_width), "muted"))
    if look.has_two_lines:
        share, colour_of_share = words.context(row)
        use = ((share, colour_of_share), (f" {words.cost(row)}".rstrip(), "muted"))
        below = ListLine((("  ", "text"), *summary), use if share and not warning else ())
        return [ListLine(lead, tuple(end), link), below]
    if warning and look.width < _COST_FROM_WIDTH:
        return [ListLine((lead[0], *summary, (f" {name}", colour)))]
    return [ListLine((*lead, ("  ", "text"), *summary), tuple(end), link)]


@lru_cache(maxsize=200)
def strip_of(line: ListLine, width: int, palette: Palette) -> Strip:
    room = width - 2
    end = truncate(styled(line.end, palette), room)
    if line.link.startswith(("https://", "http://")) and line.link.isprintable():
        end[:1] = Segment.apply_style(end[:1], Style(link=line.link))
    start = truncate(styled(line.start, palette), room - width_of(end) - bool(end))
    bar = styled((("▌" if line.bar else " ", line.bar or "text"),), palette)
    gap = Segment(" " * (room - width_of(start) - width_of(end)))
    base = style(palette.text, palette.surface if line.is_tinted else palette.background)
    return Strip(Segment.apply_style([*bar, *start, gap, *end, Segment(" ")], base))
