from roost.app.config.errors import RoostError


class ToolError(RoostError):
    """A call failed. The message is for the model, and says what to do next."""
