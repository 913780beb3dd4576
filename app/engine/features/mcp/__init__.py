"""A session's MCP servers, and what they give the model and the user."""
