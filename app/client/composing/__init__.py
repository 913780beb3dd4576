"""Writing a prompt, for every front end. Importing a module of `actions` registers its own."""

from roost.app.config.imports import import_all

import_all(f"{__name__}.actions")
