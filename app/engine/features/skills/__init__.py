"""Skills in a session: listing them, and loading one for the user or the model."""
