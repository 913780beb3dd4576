"""Asking before a project's server first runs."""

import asyncio

from roost.app.engine.session import Session
from roost.app.extensions.mcp.definitions import Definition
from roost.app.extensions.mcp.files import save_approval
from roost.app.protocol.dialogs import NO, YES, Body, Choice, Code, Dialog, Table

_CHOICES = (YES, Choice("all", "Yes, and any other server of this project"), NO)


async def ask_for_approval(session: Session, server: Definition) -> None:
    reason = f"{server.origin} defines it. It acts with your rights, outside any sandbox."
    title = f"Use the MCP server {server.name}?"
    answer = await session.questions.ask(Dialog(title, _shown(server), _CHOICES, "later", reason))
    if answer and answer.choice != "later":
        await asyncio.to_thread(
            save_approval,
            session.launch,
            server.name,
            is_given=answer.choice != "no",
            for_all=answer.choice == "all",
        )


def _shown(server: Definition) -> tuple[Body, ...]:
    """Everything that it would run or send."""
    written = server.written
    rows = [(name, str(value)) for name, value in (*written.env.items(), *written.headers.items())]
    if written.headers_helper:
        rows.append(("headersHelper", written.headers_helper))
    return Code(server.target), *([Table("", tuple(rows))] if rows else [])
