"""Textual widgets. They draw view state and know nothing of the worker."""
