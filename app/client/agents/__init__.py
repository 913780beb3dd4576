"""The agent view apart from its drawing: what it lists, and what its keys and input do."""
