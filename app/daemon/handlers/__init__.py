"""What the worker does for each request. Every module here is imported, which registers it."""

from roost.app.config.imports import import_all

import_all(__name__)
