"""How full a conversation may get before it is compacted."""

from roost.app.config.env import number, switch
from roost.app.config.tokens import SMALLEST_WINDOW
from roost.app.engine.session import Session

_WINDOW_VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
_ROOM_FOR_A_REPLY = 40_000


def window_of(session: Session) -> tuple[int, str]:
    """The size in tokens, and what chose it."""
    settings, limit = session.world.settings, session.world.model.context_window
    from_env = number(settings.env, _WINDOW_VARIABLE, 0)
    for size, source in (
        (max(from_env, SMALLEST_WINDOW) if from_env else None, _WINDOW_VARIABLE),
        (session.launch.flags.autocompact, "--autocompact"),
        (settings.values.auto_compact_window, "the autoCompactWindow setting"),
    ):
        if size is not None:
            return min(size or limit, limit), source
    return limit, "the model's limit"


def compacts_at(session: Session) -> int | None:
    """None if compaction is left to the user."""
    settings, (window, _) = session.world.settings, window_of(session)
    if not settings.values.auto_compact_enabled or any(
        switch(settings.env, name) for name in ("DISABLE_AUTO_COMPACT", "DISABLE_COMPACT")
    ):
        return None
    limit = session.world.model.context_window
    percent = number(settings.env, "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", 100) or 100
    return min(window, window * percent // 100, limit - min(limit // 4, _ROOM_FOR_A_REPLY))
