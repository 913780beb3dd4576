"""Whose process a pid is."""


def was_started_by(session: str, pid: int) -> bool:
    """A session's commands, and all that they start, carry its id in their environment."""
    import psutil

    if pid == 0:
        return True  # To `kill`, it means the command's own group.
    try:
        return psutil.Process(pid).environ().get("CLAUDE_CODE_SESSION_ID") == session
    except psutil.NoSuchProcess:
        return True
    except psutil.Error:
        return False
