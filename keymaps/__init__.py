"""Actions and their default keys."""
