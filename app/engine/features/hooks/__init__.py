"""Hooks in a session: running them, and firing the events of the engine itself."""
