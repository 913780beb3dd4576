"""What every front end shares: the connection, view state and slash commands."""
