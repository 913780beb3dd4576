"""What each of the prompt's keys does."""
