"""Taking the conversation back. The log keeps what followed, on a branch of its own."""

from roost.app.engine.rewind.trail import Trail
from roost.app.engine.session import Session
from roost.app.protocol.events import Attached
from roost.app.protocol.records import Queued, Record, TurnEnded
from roost.app.protocol.topics.checkpoints import Rewound


async def rewind(session: Session, prompt_id: int) -> str:
    """Gives the text of the prompt, which is no longer part of the conversation."""
    prompt = (await Trail.of(session.history.log)).prompt(prompt_id)
    await branch_before(session, prompt)
    return prompt.text


async def branch_before(session: Session, first_dropped: Record) -> None:
    history = session.history
    rewound = Rewound(first_dropped.id, dict(session.state.spend))
    history.log.append(rewound, after=first_dropped.parent)
    await history.reload()
    session.live.publish(Attached(history.log.page()))
    for feature in session.features:
        feature.recorded(rewound)
    # The prompt had joined a turn in progress.
    if session.state.turn_began:
        session.record(TurnEnded("interrupted"))
    if history.context.prefix:
        session.record(Queued(f"The shell is now in {session.world.root}.", "reminder"))
    await history.log.sync()
