"""Whether a tool call may run."""
