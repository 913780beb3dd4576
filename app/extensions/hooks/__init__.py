"""Hooks: the commands, URLs and prompts that people attach to events."""
