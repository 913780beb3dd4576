"""MCP servers. Only `sdk` imports the MCP SDK, and only a server that starts imports `sdk`."""
