"""Skills and custom commands: instructions that load by name."""
