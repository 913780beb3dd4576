class RoostError(Exception):
    """A failure that is not a bug. Its message is written for the user and names the cause."""


def in_words(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) if isinstance(error, RoostError) else f"Internal error: {error!r}"
