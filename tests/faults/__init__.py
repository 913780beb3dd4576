"""Real sessions on the real service: under random faults, or for a long time."""
