"""Rows that run a command on a pty."""
