"""What a session does beyond the bare turn loop. Features take their turns in this order."""

from roost.app.engine.feature import Feature
from roost.app.engine.features.endpoint import EndpointGuard
from roost.app.engine.features.modes import Modes

FEATURES: tuple[type[Feature], ...] = (
    EndpointGuard,
    Modes,
)
