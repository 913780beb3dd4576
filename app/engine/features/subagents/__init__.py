"""Subagents: sessions that another session starts, each with its own log."""
