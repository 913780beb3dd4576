"""How a row is put into words and signs. Colours are the names of a palette's fields."""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from roost.app.client.labels import countdown_label, duration_label
from roost.app.config.paths import Paths
from roost.app.config.units import dollars_label
from roost.app.protocol.dialogs import Code
from roost.app.protocol.text import counted
from roost.app.protocol.topics.fleet import PullState, Row, RowState

Phrase = tuple[str, str]
"""Text and its colour."""

STATES: dict[RowState, Phrase] = {
    "working": ("Working", "accent"),
    "blocked": ("Needs input", "warning"),
    "idle": ("Idle", "muted"),
    "done": ("Done", "success"),
    "failed": ("Failed", "error"),
    "stopped": ("Stopped", "muted"),
}
# The neediest first.
PULL_STATES: dict[PullState, Phrase] = {
    "failing": ("checks failed", "warning"),
    "pending": ("waiting for checks or review", "warning"),
    "ready": ("ready to merge", "success"),
    "draft": ("draft", "muted"),
    "merged": ("merged", "merged"),
    "closed": ("closed", "muted"),
}
_LANDING: dict[str, Phrase] = {
    "queued": ("landing", "accent"),
    "landed": ("landed", "merged"),
    "refused": ("not landed", "warning"),
}
_SLEEPING = ("Sleeping", "accent")
_NEARLY_FULL = 0.8
_WORKING_SIGNS = "✽✼✻✺"


def state(row: Row) -> Phrase:
    return _SLEEPING if row.will_repeat and row.state == "done" else STATES[row.state]


def sign(row: Row, frame: int = 0) -> Phrase:
    """Its shape says whether the session is loaded, and its colour gives the state."""
    if row.is_offline:
        return "◌", "muted"
    shape = "✢" if row.is_sleeping else "✻" if row.is_loaded else "∙"
    if row.state == "working":
        shape = _WORKING_SIGNS[frame % len(_WORKING_SIGNS)]
    return shape, state(row)[1]


def place(row: Row, paths: Paths) -> str:
    folder = row.worktree or row.directory
    return f"{row.host}:{folder}" if row.host else paths.shorten(Path(folder))


def summary(row: Row, *, with_state: bool) -> tuple[Phrase, ...]:
    """A failure or a stop is always named, because its group's title says `Completed`."""
    text = " ".join(row.summary.split())
    # Every permission request has much the same title.
    if row.question and isinstance(subject := next(iter(row.question.dialog.body), None), Code):
        text += " " + " ".join(subject.text[:200].split())
    if row.sleep and row.sleep.runs:
        text = f"run {row.sleep.runs} · {text}"
    if row.is_offline:
        return ((" · ".join(filter(None, ("Offline", text))), "muted"),)
    lead: Phrase | None = None
    if row.not_deleted:
        lead, text = ("not deleted", "error"), " ".join(row.not_deleted.split())
    elif with_state or row.state in ("failed", "stopped", "idle"):
        lead = state(row)
    if not row.not_deleted and (stage := standing(row)):
        lead, text = stage, " · ".join(filter(None, (lead and lead[0], text)))
    rest = (text, "text" if row.state == "blocked" else "muted")
    if not lead:
        return (rest,)
    return (lead, (" · ", "muted"), rest) if text.rstrip(".") not in ("", lead[0]) else (lead,)


def landing_notes(row: Row) -> list[Phrase]:
    """What stands between its work and the base branch."""
    notes = [f"not landed: {row.not_landed}"] if row.landing == "refused" else []
    notes += (f"⚠ conflicts with {c.label} in {', '.join(c.files)}" for c in row.conflicts)
    return [(note, "warning") for note in notes]


def standing(row: Row) -> Phrase | None:
    """Where its work is on the way to the base branch."""
    if row.landing:
        return _LANDING[row.landing]
    if names := ", ".join(conflict.label for conflict in row.conflicts):
        return f"⚠ {names}", "warning"
    return ("to land", "accent") if has_work_to_land(row) else None


def has_work_to_land(row: Row) -> bool:
    """Work with a pull request is on its way by another road."""
    return bool(row.files_to_land) and row.state == "done" and not (row.landing or row.pulls)


def pulls_label(row: Row) -> Phrase | None:
    if not row.pulls:
        return None
    neediest = min(row.pulls, key=lambda pull: list(PULL_STATES).index(pull.state))
    label = neediest.label if len(row.pulls) == 1 else f"{len(row.pulls)} PRs"
    return label, PULL_STATES[neediest.state][1]


def age(row: Row, now: float) -> str:
    if row.sleep and row.is_sleeping:
        return countdown_label(row.sleep.due, now)
    return duration_label((row.ended or now) - row.created)


def cost(row: Row) -> str:
    return dollars_label(row.cost) if row.cost else ""


def context(row: Row) -> Phrase:
    """How full its context is."""
    if not (row.context_tokens and row.context_window):
        return "", "muted"
    share = row.context_tokens / row.context_window
    return f"{max(share, 0.01):.0%}", "warning" if share >= _NEARLY_FULL else "muted"


def use(row: Row) -> str:
    share, _ = context(row)
    return " · ".join(filter(None, (cost(row), share and f"{share} context")))


def next_run(row: Row, now: float) -> str:
    return f"next run {age(row, now)}" if row.is_sleeping else ""


def total(rows: Collection[Row]) -> str:
    """What the listed sessions have cost. A `+` stands for those with no known price."""
    if not (dollars := sum(row.cost or 0 for row in rows)):
        return ""
    more = "+" if any(row.cost is None for row in rows) else ""
    return f"{counted(len(rows), 'session')} {dollars_label(dollars)}{more}"


def recap(row: Row, now: float) -> str:
    when = duration_label(now - (row.ended or now))
    summary, ending = " ".join(row.summary.split()), f"{STATES[row.state][0]} {when} ago"
    # The last reply, or the error, is right above.
    return f"{ending}." if summary in " ".join(row.detail.split()) else f"{ending}: {summary}"


def clock_step(seconds: float) -> float:
    """How long until a clock that shows `seconds` may read differently."""
    return 1 if seconds < 120 else 60.5 - seconds % 60


def counts(rows: Iterable[Row]) -> list[Phrase]:
    found = Counter(map(state, rows))
    ended: tuple[RowState, ...] = ("failed", "done", "stopped", "idle")
    order = (STATES["blocked"], STATES["working"], _SLEEPING, *(STATES[each] for each in ended))
    words = {STATES["blocked"]: "waiting"}
    return [
        (f"{found[each]} {words.get(each, each[0].lower())}", each[1])
        for each in order
        if found[each]
    ]
