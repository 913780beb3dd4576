"""Timings of the real program on a pty, against the fake model on loopback."""
