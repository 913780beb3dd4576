"""What a rule that one session saves means for the questions that others are waiting on."""

from collections.abc import Iterable, Iterator

from roost.app.engine.questions import Stakes
from roost.app.engine.session import Session


def cleared_by(asker: Session, sessions: Iterable[Session]) -> list[Session]:
    rules = stakes.rules_offered if (stakes := _stakes_of(asker)) else ()
    others = _sharing_rules(asker, sessions) if rules else ()
    return [other for other, theirs in others if theirs.would_be_allowed_by(rules)]


def reconsider_after(asker: Session, sessions: Iterable[Session]) -> None:
    for other, _ in _sharing_rules(asker, sessions):
        other.questions.reconsider()


def _sharing_rules(asker: Session, sessions: Iterable[Session]) -> Iterator[tuple[Session, Stakes]]:
    file = asker.world.files.local
    for other in sessions:
        if other is not asker and other.world.files.reads(file) and (stakes := _stakes_of(other)):
            yield other, stakes


def _stakes_of(session: Session) -> Stakes | None:
    question = session.questions.current
    return session.questions.stakes.get(question.call or "") if question else None
