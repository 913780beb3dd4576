"""Roost: a terminal desktop for coding agents."""

__version__ = "0.0.1"
