"""The entry point. Everything else is imported on use, because imports are the start-up time."""

import importlib
import os
import sys

from roost.app.config.errors import RoostError

# Each is a module here with a `main(arguments)`.
SUBCOMMANDS = {
    "daemon": "show or stop the background service",
    "trust": "trust a folder's settings without the dialog",
}


def main() -> None:
    arguments = sys.argv[1:]
    module = arguments.pop(0) if arguments and arguments[0] in SUBCOMMANDS else "session"
    try:
        status = importlib.import_module(f"{__package__}.{module}").main(arguments)
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        # Python would try to flush again on the way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    except (RoostError, OSError) as error:
        from roost.app.protocol.text import printable

        print(f"roost: {printable(str(error))}", file=sys.stderr)
        status = 1
    sys.exit(status)
