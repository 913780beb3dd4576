"""The slash commands of print mode. Unlike a screen's, none asks anything or saves a default."""

import re
from collections.abc import Callable
from typing import Any, get_args

from roost.app.config.errors import RoostError
from roost.app.config.launch import Effort
from roost.app.headless.inbox import Message
from roost.app.headless.printer import Printer
from roost.app.headless.session import Session
from roost.app.protocol import requests as q
from roost.app.protocol.topics import conversation as c
from roost.app.protocol.topics.fleet import Rename
from roost.app.protocol.topics.scripts import SendMessage
from roost.app.protocol.topics.stored import Clear

Command = Callable[[Session, str], str | None]
"""Gives its result, or None if it has begun a turn."""
_COMMAND = re.compile(r"/([a-z]+)(?:\s+(.*))?", re.DOTALL)


def deliver(session: Session, printer: Printer, message: Message) -> str | None:
    """Run a message if it is a command, and give its result. Otherwise send it."""
    is_text = message.is_verbatim or session.launch.flags.disable_slash_commands
    match = message.starts_turn and not is_text and _COMMAND.fullmatch(message.text.rstrip())
    if not (match and match[1] in COMMANDS):
        session.request(
            SendMessage(session.id, message.text, message.envelope, message.starts_turn)
        )
        return None
    said = COMMANDS[match[1]](session, match[2] or "")
    if printer.session != session.id:
        printer.step({"type": "conversation_reset", "new_conversation_id": session.id})
        printer.session = session.id
    return said


def _compact(session: Session, focus: str) -> str:
    """Replace the conversation so far with a summary"""
    session.request(c.Compact(session.id, focus))
    return "The conversation has been summarised."


def _clear(session: Session, name: str) -> str:
    """Start a new conversation; a name labels the old one"""
    log = session.request(Clear(session.id, name))
    session.request(q.Close(session.id))
    session.id = log.rpartition("/")[2].removesuffix(".jsonl")
    session.watch()
    return "This is a new conversation."


def _model(session: Session, name: str) -> str:
    """Show or switch this session's model"""
    session.request(q.Configure(session.id, model=name or None))
    current = next(m.id for m in session.request(c.ListModels(session.id)) if m.is_current)
    return f"This session uses {current}."


def _effort(session: Session, level: Any) -> str:
    """Show or set how hard the model thinks in this session"""
    if level not in (*get_args(Effort), "auto", ""):
        raise RoostError(f"Choose from {', '.join(get_args(Effort))}, auto.")
    if level in get_args(Effort):
        session.request(q.Configure(session.id, effort=level))
    tuning = session.request(c.Tune(session.id, default_effort=level == "auto"))
    return f"The effort is {tuning.effort or 'auto'}."


def _fast(session: Session, switch: str) -> str:
    """Show fast mode, or turn it on or off"""
    if switch not in ("on", "off", ""):
        raise RoostError("Say on or off.")
    tuning = session.request(c.Tune(session.id, fast=switch == "on" if switch else None))
    return f"Fast mode is {'on' if tuning.fast else 'off'}."


def _rename(session: Session, name: str) -> str:
    """Name the session"""
    return f"Renamed to {session.request(Rename(session.id, name))}."


def _goal(session: Session, condition: str) -> str | None:
    """Keep working until a condition holds; `clear` gives it up"""
    if not condition:
        goal = session.request(c.ShowGoal(session.id))
        return f"{goal.condition}: {goal.outcome or 'not met yet'}" if goal else "No goal is set."
    session.request(c.SetGoal(session.id, "" if condition == "clear" else condition))
    return "No goal is set." if condition == "clear" else None


def _context(session: Session, _: str) -> str:
    """Show what fills the model's context"""
    usage = session.request(c.MeasureContext(session.id))
    total = f"In all: {sum(share.tokens for share in usage.shares):,} of {usage.window:,} tokens"
    return "\n".join([*(f"{share.name}: {share.tokens:,}" for share in usage.shares), total])


def _cost(session: Session, _: str) -> str:
    """Show this session's tokens and what they cost"""
    lines = [
        f"{model}: {total.usage.sent:,} tokens in, {total.usage.output:,} out, "
        + ("price unknown" if total.cost is None else f"${total.cost:.4f}")
        for model, total in session.request(q.Totals(session.id)).items()
    ]
    return "\n".join(lines) or "Nothing has been spent."


COMMANDS: dict[str, Command] = {
    "clear": _clear,
    "compact": _compact,
    "context": _context,
    "cost": _cost,
    "effort": _effort,
    "fast": _fast,
    "goal": _goal,
    "model": _model,
    "rename": _rename,
    "usage": _cost,
}
