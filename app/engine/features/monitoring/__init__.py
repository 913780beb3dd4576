"""Telemetry and the debug log: two outlets for one account of what a session does."""
