"""Speaking into a prompt, for every front end."""
