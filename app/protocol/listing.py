"""A row as `roost agents --json` prints it."""

from typing import Any

from roost.app.protocol.topics.fleet import Row

_STATUS = {"working": "busy", "blocked": "waiting"}


def listing_entry(row: Row) -> dict[str, Any]:
    optional = {
        "sessionId": row.log and row.session,
        "name": row.name,
        "host": row.host,
        # The client's, so that no script kills the worker that every session shares.
        "pid": row.client_pid,
        "status": row.is_loaded and _STATUS.get(row.state, "idle"),
        "nextRunAt": row.sleep and row.sleep.due and int(row.sleep.due * 1000),
        "waitingFor": row.waiting_for,
        "baseConflicts": [file for c in row.conflicts if c.is_with_base for file in c.files],
    }
    return {
        "id": row.id,
        "cwd": row.worktree or row.directory,
        "kind": "background" if row.is_background else "interactive",
        "startedAt": int(row.created * 1000),
        "state": "done" if row.state == "idle" else row.state,
        "costUsd": row.cost and round(row.cost, 6),
        "conflicts": [conflict.other for conflict in row.conflicts if not conflict.is_with_base],
    } | {key: value for key, value in optional.items() if value}
