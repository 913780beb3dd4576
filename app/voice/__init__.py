"""Turning speech into text on this device. Heavy libraries load only in child processes."""
