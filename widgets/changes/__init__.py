"""The changes pane, and attempts side by side."""
