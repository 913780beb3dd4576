"""What is known and done across sessions: the roster, its rows and shell jobs."""
