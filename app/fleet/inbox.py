"""What a rule that one session saves means for the questions that others are waiting on."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from roost.app.engine.questions import Stakes
from roost.app.engine.session import Session
from roost.app.protocol.requests import Respond
from roost.app.protocol.topics.inbox import ALWAYS


async def cleared_by(asker: Session, sessions: Sequence[Session]) -> list[Session]:
    if not (rules := stakes.rules_offered if (stakes := _stakes_of(asker)) else ()):
        return []
    others = _sharing_rules(asker, sessions)
    return [other async for other, theirs in others if theirs.would_be_allowed_by(rules)]


async def respond(asker: Session, response: Respond, sessions: Sequence[Session]) -> None:
    stakes = _stakes_of(asker)
    asker.questions.answer(response.question, response.answer)
    if stakes and response.answer.choice == ALWAYS:
        await stakes.is_over.wait()
        async for other, _ in _sharing_rules(asker, sessions):
            other.questions.reconsider()


async def _sharing_rules(
    asker: Session, sessions: Sequence[Session]
) -> AsyncIterator[tuple[Session, Stakes]]:
    """Judging hundreds of them at one go would hold the loop."""
    file = asker.world.files.local
    for other in sessions:
        if other is not asker and other.world.files.reads(file) and (stakes := _stakes_of(other)):
            yield other, stakes
            await asyncio.sleep(0)


def _stakes_of(session: Session) -> Stakes | None:
    question = session.questions.current
    return session.questions.stakes.get(question.call or "") if question else None
