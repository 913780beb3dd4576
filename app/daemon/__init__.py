"""The background service: a worker that hosts every session, and its supervisor."""
