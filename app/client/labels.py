"""How a session's status is put into words, on any front end."""

import time
from collections.abc import Sequence
from pathlib import Path

from roost.app.config.env import switch
from roost.app.config.launch import Launch, Mode
from roost.app.config.units import dollars_label
from roost.app.protocol.checklist import StepStatus
from roost.app.protocol.events import Status
from roost.app.protocol.sleep import Sleep

MODE_LABELS: dict[Mode, str] = {
    "default": "⏸ manual mode on",
    "acceptEdits": "⏵⏵ accept edits on",
    "plan": "⏸ plan mode on",
    "auto": "⏵⏵ auto mode on",
    "dontAsk": "⏵⏵ don't ask on",
    "bypassPermissions": "⏵⏵ bypass permissions on",
}


def model_label(status: Status) -> str:
    return " ".join(filter(None, (status.model.removeprefix("claude-"), status.effort)))


def context_label(status: Status) -> str:
    share = status.context_tokens / status.context_window
    return "<1% context" if 0 < share < 0.01 else f"{share:.0%} context"


def cost_label(status: Status) -> str:
    return dollars_label(status.cost)


def tokens_label(tokens: int) -> str:
    if tokens >= 999_500:
        return f"{tokens / 1e6:.3g}M"
    return f"{tokens / 1e3:.3g}k" if tokens >= 1_000 else str(tokens)


def checklist_rows(steps: Sequence[tuple[StepStatus, str]]) -> list[tuple[StepStatus, str]]:
    """At most five, in their order: what is under way, then what is next, then what was last."""

    def places(wanted: StepStatus) -> list[int]:
        return [place for place, (status, _) in enumerate(steps) if status == wanted]

    by_urgency = [*places("in_progress"), *places("pending"), *reversed(places("completed"))]
    return [steps[place] for place in sorted(by_urgency[:5])]


def countdown_label(due: float | None, now: float) -> str:
    return f"in {duration_label(due - now)}" if due else "soon"


def sleep_label(sleep: Sleep) -> str:
    """With the time of day, which stays true without a redraw."""
    kind = "loop" if sleep.has_loop else "scheduled"
    if not sleep.due:
        return kind
    day = "%b %d " if sleep.due - time.time() > 86400 else ""
    return f"{kind} at {time.strftime(f'{day}%H:%M', time.localtime(sleep.due))}"


def duration_label(seconds: float) -> str:
    whole = max(int(seconds), 0)
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        if whole >= size * 2:
            return f"{whole // size}{unit}"
    return f"{whole}s"


def ago_label(moment: float) -> str:
    return f"{duration_label(time.time() - moment)} ago"


def banner_folder(launch: Launch, directory: str) -> str:
    """Empty for someone who shares their screen and has asked for that."""
    return (
        "" if switch(launch.env, "CLAUDE_CODE_HIDE_CWD") else launch.paths.shorten(Path(directory))
    )
