"""What needs the MCP SDK, whose import takes a second. `load_sdk` does it on a thread."""
