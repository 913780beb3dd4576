class RoostError(Exception):
    """A failure that is not a bug. Its message is written for the user and names the cause."""
