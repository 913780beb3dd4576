"""From a row's work to merged code: its changes, review, checks, conflicts and landing."""
