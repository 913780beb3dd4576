"""The list of sessions and the panels around it."""
