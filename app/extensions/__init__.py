"""What users add to the agent."""
