"""Palettes and the stylesheet."""
