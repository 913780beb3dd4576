"""Each area's records, events and requests. A module here needs no registration."""

import importlib
import os
from typing import Any

import msgspec

from roost.app.protocol.wire import union_of


def decoder_for(base: type[msgspec.Struct]) -> msgspec.json.Decoder[Any]:
    """Decodes any descendant of `base`, whichever topic defines it."""
    for name in os.listdir(__path__[0]):
        if name.endswith(".py") and not name.startswith(("_", ".")):
            importlib.import_module(f"{__name__}.{name.removesuffix('.py')}")
    return msgspec.json.Decoder(union_of(base))
