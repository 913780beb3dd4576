import importlib
import pickle
import signal
import sys

from roost.app.tools.errors import ToolError

# The parent ends this process sooner, unless the parent has crashed.
signal.alarm(60)
try:
    result = importlib.import_module(f"{__package__}.{sys.argv[1]}").run(
        *pickle.load(sys.stdin.buffer)
    )
except (ToolError, OSError) as error:
    sys.exit(str(error))
pickle.dump(result, sys.stdout.buffer)
