"""The model's checklist: its tools, and the list that the user sees."""
