"""What a session does beyond the bare turn loop. Features take their turns in this order."""

from roost.app.engine.feature import Feature
from roost.app.engine.features.checkpoints import Checkpoints
from roost.app.engine.features.endpoint import EndpointGuard
from roost.app.engine.features.goals import GoalKeeping
from roost.app.engine.features.modes import Modes
from roost.app.engine.features.resumption import Resumption
from roost.app.engine.features.sandbox import Sandboxing
from roost.app.engine.features.worktrees.isolation import Isolation
from roost.app.engine.features.worktrees.placement import Placement

FEATURES: tuple[type[Feature], ...] = (
    Placement,
    Isolation,
    EndpointGuard,
    Modes,
    Sandboxing,
    Resumption,
    GoalKeeping,
    # Last, to see a file as every other feature leaves it.
    Checkpoints,
)
