"""Runs a scenario on a contender, and reports what it found."""
