import time

from roost.app.client.commands.registry import command
from roost.app.client.commands.scriptable import AnySession
from roost.app.client.labels import duration_label, tokens_label
from roost.app.protocol.dialogs import Prose, Table
from roost.app.protocol.topics.conversation import SetGoal, ShowGoal

_CLEARING = ("clear", "stop", "off", "reset", "none", "cancel")
_NO_GOAL = "No goal is set. Set one, as in /goal the tests pass"


@command("/goal")
async def goal(session: AnySession, condition: str = "") -> None:
    """Keep working until a condition holds; `clear` gives it up"""
    if condition.lower() in _CLEARING:
        cleared = await session.request(SetGoal(session.id, ""))
        session.note("info", f"Goal cleared: {cleared.condition}" if cleared else _NO_GOAL)
    elif condition:
        await session.request(SetGoal(session.id, condition))
    elif latest := await session.request(ShowGoal(session.id)):
        facts = (
            ("State", latest.outcome or "not met yet"),
            ("Time", duration_label((latest.ended or time.time()) - latest.since)),
            ("Checks", str(latest.checks)),
            ("Tokens", tokens_label(latest.tokens)),
            ("Last verdict", latest.reason or "none"),
        )
        await session.tell("Goal", Prose(latest.condition), Table("So far", facts))
    else:
        session.note("info", _NO_GOAL)
