"""Taking the conversation back. The log keeps what followed, on a branch of its own."""

from roost.app.engine.rewind.trail import Trail
from roost.app.engine.session import Session
from roost.app.protocol.events import Attached
from roost.app.protocol.records import Queued, TurnEnded
from roost.app.protocol.topics.checkpoints import Rewound


async def rewind(session: Session, prompt_id: int) -> str:
    """Gives the text of the prompt, which is no longer part of the conversation."""
    history = session.history
    prompt = history.fold(Trail).prompt(prompt_id)
    rewound = Rewound(prompt.id, dict(session.state.spend))
    history.log.append(rewound, after=prompt.parent)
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
    return prompt.text
