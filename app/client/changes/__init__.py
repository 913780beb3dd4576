"""Reviewing what a session has changed."""
