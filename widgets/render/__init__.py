"""Pure functions from text to styled rows."""
