"""Each area's records, events and requests. A module here needs no registration."""

from typing import Any

import msgspec

from roost.app.config.imports import import_all
from roost.app.protocol.wire import union_of


def decoder_for(base: type[msgspec.Struct]) -> msgspec.json.Decoder[Any]:
    """Decodes any descendant of `base`, whichever topic defines it."""
    import_all(__name__)
    return msgspec.json.Decoder(union_of(base))
