"""What the model is told when a schedule comes round."""

import asyncio

from roost.app.config.launch import Launch
from roost.app.engine.features.skills.history import COMMAND
from roost.app.engine.session import Session
from roost.app.extensions.documents import Document, Found
from roost.app.extensions.sources import Source, ranked, sources_of
from roost.app.protocol.topics.schedules import Schedule

_LARGEST_LOOP_FILE = 25_000
_MAINTENANCE = """\
Look after the work of this conversation, in this order:
1. Finish anything that was asked for and is still undone.
2. If the branch has a pull request, deal with its review comments, failed checks and conflicts.
3. Otherwise, look over the changes for bugs and for what could be simpler.
Start nothing new. Push or delete only where the user has already said that you may. If all is \
quiet, say so in one line."""
_SKILL = (
    "If that names a skill listed for the Skill tool, load it there. Any other command is only "
    "text: do not imitate it."
)
_PACING = (
    "You set this loop's pace. Before you end the turn, call ScheduleWakeup with delaySeconds (60 "
    "to 3600) and a reason, or with stop: true if nothing more will need doing."
)


async def instructions(session: Session, schedule: Schedule) -> str:
    prompt = schedule.prompt or await _default_prompt(session)
    parts = [f"Scheduled task {schedule.id} is due. A timer sends this, not the user.", prompt]
    if COMMAND.match(prompt):
        parts.append(_SKILL)
    if schedule.is_recurring and not schedule.cron:
        parts.append(_PACING)
    return "\n\n".join(parts)


async def _default_prompt(session: Session) -> str:
    text, problems = await asyncio.to_thread(_loop_file, session.launch)
    for problem in problems:
        session.live.advise(problem)
    return text or _MAINTENANCE


def _loop_file(launch: Launch) -> tuple[str, list[str]]:
    found = Found[str]()
    own = (source for source in sources_of(launch) if source.kind in ("project", "user"))
    for source in ranked(own, ("project", "user")):
        path = source.folder / "loop.md"
        if path.exists() and (text := found.load(path, source, _body)):
            if len(data := text.encode()) > _LARGEST_LOOP_FILE:
                found.problems.append(f"Only the first 25,000 bytes of {path} are used.")
            return data[:_LARGEST_LOOP_FILE].decode(errors="ignore"), found.problems
    return "", found.problems


def _body(document: Document, source: Source) -> tuple[str, list[str]]:
    return document.body, []
