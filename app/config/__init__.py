"""Paths, settings, trust and credentials."""
