"""What a session does beyond the bare turn loop. Features take their turns in this order."""

from roost.app.engine.feature import Feature

FEATURES: tuple[type[Feature], ...] = ()
