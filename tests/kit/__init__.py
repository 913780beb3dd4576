"""What tests are written with. Only the model is fake."""

from tests.kit.script import call, fail, reply, say, text, thinking, use
from tests.kit.waiting import eventually, is_alive, needs

__all__ = [
    "call",
    "eventually",
    "fail",
    "is_alive",
    "needs",
    "reply",
    "say",
    "text",
    "thinking",
    "use",
]
