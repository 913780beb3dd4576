"""The slash commands of print mode. Unlike a screen's, none asks anything or saves a default."""

from collections.abc import Callable
from typing import Any, get_args

from roost.app.client.init_prompt import INIT
from roost.app.config.errors import RoostError
from roost.app.config.launch import Effort
from roost.app.headless.printer import Printer
from roost.app.headless.session import Session
from roost.app.protocol import requests as q
from roost.app.protocol.topics import conversation as c
from roost.app.protocol.topics.extensions import ListExtensions
from roost.app.protocol.topics.fleet import Rename
from roost.app.protocol.topics.mcp import ListServers, ManageServer, action_in
from roost.app.protocol.topics.stored import Clear

Command = Callable[[Session, str], str | None]


def is_command(text: str) -> bool:
    return text.split(maxsplit=1)[0][1:] in COMMANDS


def run_command(session: Session, printer: Printer, text: str) -> str | None:
    """Gives its result, or None if it has begun a turn."""
    name, *argument = text[1:].split(maxsplit=1)
    said = COMMANDS[name](session, "".join(argument).strip())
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
    session.is_switching = True
    try:
        log = session.request(Clear(session.id, name))
        session.request(q.Close(session.id))
    finally:
        session.is_switching = False
    session.id = log.rpartition("/")[2].removesuffix(".jsonl")
    session.watch()
    return "This is a new conversation."


def _mcp(session: Session, action: str) -> str:
    """List the MCP servers, or reconnect, enable or disable one"""
    if action:
        return session.request(ManageServer(session.id, *action_in(action)))
    servers = session.request(ListServers(session.id, waits=True)).servers
    return "\n".join(map(str, servers)) or "No MCP server is configured."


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


def _init(session: Session, guidance: str) -> None:
    """Have the agent write this project's CLAUDE.md"""
    session.request(q.Submit(session.id, f"{INIT}\n\n{guidance}".strip()))


def _help(session: Session, _: str) -> str:
    """List the commands and skills"""
    skills = session.request(ListExtensions(session.launch, session.id)).skills
    lines = [f"/{name}: {command.__doc__}" for name, command in COMMANDS.items()]
    return "\n".join(lines + [f"/{s.name}: {s.description}" for s in skills if s.is_for_user])


COMMANDS: dict[str, Command] = {
    "clear": _clear,
    "compact": _compact,
    "context": _context,
    "cost": _cost,
    "effort": _effort,
    "fast": _fast,
    "goal": _goal,
    "help": _help,
    "init": _init,
    "mcp": _mcp,
    "model": _model,
    "rename": _rename,
    "usage": _cost,
}
