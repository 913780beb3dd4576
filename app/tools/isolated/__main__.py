import importlib
import pickle
import signal
import sys

from roost.app.config.errors import in_words
from roost.app.tools.errors import ToolError

# An error may quote the input.
_LONGEST_ERROR = 5000
# The parent ends this process sooner, unless the parent has crashed.
signal.alarm(60)
try:
    result = importlib.import_module(f"{__package__}.{sys.argv[1]}").run(
        *pickle.load(sys.stdin.buffer)
    )
except (ToolError, OSError) as error:
    result = ToolError(in_words(error)[:_LONGEST_ERROR])
pickle.dump(result, sys.stdout.buffer)
