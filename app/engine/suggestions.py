"""Guessing the user's next prompt, when the cache makes that cheap."""

import time

from roost.app.config.env import switch
from roost.app.engine.asides import answer_aside
from roost.app.engine.session import Session
from roost.app.engine.state import Fold
from roost.app.protocol.records import Record, Replied, TurnEnded

_LONGEST = 100
_CACHE_SECONDS = 240
_QUESTION = (
    "Predict what I will type next, in my own voice and in at most twelve words, such as "
    '"run the tests" or "commit this". Reply with only that, or with NONE unless it is obvious.'
)


class LastTurn(Fold):
    is_cached = False
    went_well = False

    def apply(self, record: Record) -> None:
        if isinstance(record, Replied):
            usage = record.spend.usage
            self.is_cached = usage.cache_read > usage.sent / 2
        elif isinstance(record, TurnEnded):
            self.went_well = record.outcome == "done"


async def suggest_prompt(session: Session) -> str:
    settings, last = session.world.settings, session.history.fold(LastTurn)
    is_on = settings.values.prompt_suggestion_enabled
    is_on = switch(settings.env, "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", is_on)
    is_answered = last.went_well and not session.context.awaits_reply
    # A resume or a compaction leaves nothing in the cache, whatever the last reply found there.
    is_recent = time.time() - session.state.last_request < _CACHE_SECONDS
    is_warm = last.is_cached and is_recent and session.context.prefix
    if not (is_on and is_warm and is_answered) or session.configured.mode == "plan":
        return ""
    guess = (await answer_aside(session, _QUESTION, ())).strip('"')
    # Tab and Enter are two quick keys, so a guess is never a command.
    is_plain = guess.isprintable() and len(guess) <= _LONGEST and not guess.startswith(("!", "/"))
    return guess if is_plain and guess.strip(".") != "NONE" else ""
