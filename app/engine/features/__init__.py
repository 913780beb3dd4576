"""What a session does beyond the bare turn loop. Features take their turns in this order."""

from roost.app.engine.feature import Feature
from roost.app.engine.features.auto_memory import AutoMemory
from roost.app.engine.features.auto_mode import AutoMode
from roost.app.engine.features.auto_mode.retries import Retries
from roost.app.engine.features.budgets import Accounting, Caps
from roost.app.engine.features.catalogue import Catalogue
from roost.app.engine.features.checklist.keeping import Checklist
from roost.app.engine.features.checklist.tools import ChecklistTools
from roost.app.engine.features.checkpoints import Checkpoints
from roost.app.engine.features.endpoint import EndpointGuard
from roost.app.engine.features.goals import GoalKeeping
from roost.app.engine.features.hooks.attention import AttentionHooks
from roost.app.engine.features.hooks.calls import CallHooks
from roost.app.engine.features.hooks.lifecycle import SessionHooks, StopHooks
from roost.app.engine.features.hooks.runner import Hooks
from roost.app.engine.features.hooks.tasks import TaskHooks
from roost.app.engine.features.hooks.watching import WatchHooks
from roost.app.engine.features.interview import Interview
from roost.app.engine.features.mcp.commands import McpCommands
from roost.app.engine.features.mcp.offering import McpTools
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.engine.features.mentions import Mentions
from roost.app.engine.features.modes import Modes
from roost.app.engine.features.monitoring.feature import Monitoring
from roost.app.engine.features.output_style import OutputStyle
from roost.app.engine.features.persona import Persona
from roost.app.engine.features.plan_mode import PlanMode
from roost.app.engine.features.plugins import Plugins
from roost.app.engine.features.ports import Ports
from roost.app.engine.features.resumption import Resumption
from roost.app.engine.features.sandbox import Sandboxing
from roost.app.engine.features.schedules.keeping import Schedules
from roost.app.engine.features.schedules.looping import Looping
from roost.app.engine.features.schedules.tools import ScheduleTools
from roost.app.engine.features.scripts.approvals import ProgramApprovals
from roost.app.engine.features.scripts.budget import Budget
from roost.app.engine.features.scripts.callbacks import Callbacks
from roost.app.engine.features.scripts.narration import Narration
from roost.app.engine.features.scripts.servers import CallersServers
from roost.app.engine.features.scripts.structured import StructuredOutput
from roost.app.engine.features.skills.invoking import Skills
from roost.app.engine.features.skills.offering import SkillOffer
from roost.app.engine.features.subagents.feature import Subagents
from roost.app.engine.features.subagents.tools import AgentOffer
from roost.app.engine.features.tally import Tallying
from roost.app.engine.features.web_fetch import WebPages
from roost.app.engine.features.web_search import WebSearches
from roost.app.engine.features.worktrees.isolation import Isolation
from roost.app.engine.features.worktrees.placement import Placement
from roost.app.engine.features.worktrees.setting_up import SettingUp

FEATURES: tuple[type[Feature], ...] = (
    # First, and so closed last, to see all that the others do.
    Monitoring,
    Catalogue,
    Ports,
    Accounting,
    Plugins,
    Persona,
    Hooks,
    Callbacks,
    Budget,
    # Before the hooks that may call a server, and so closed after them.
    McpServers,
    CallersServers,
    McpTools,
    Placement,
    Isolation,
    SettingUp,
    EndpointGuard,
    Modes,
    PlanMode,
    Interview,
    AutoMode,
    Sandboxing,
    Resumption,
    SessionHooks,
    WatchHooks,
    # After those that settle a call without asking, since PermissionRequest stands in for the user.
    CallHooks,
    AttentionHooks,
    ProgramApprovals,
    Retries,
    OutputStyle,
    AutoMemory,
    Mentions,
    McpCommands,
    Skills,
    SkillOffer,
    Schedules,
    Looping,
    ScheduleTools,
    Caps,
    Subagents,
    AgentOffer,
    StopHooks,
    GoalKeeping,
    StructuredOutput,
    # Last, to see a file as every other feature leaves it.
    Checkpoints,
    Checklist,
    ChecklistTools,
    TaskHooks,
    WebPages,
    WebSearches,
    Tallying,
    Narration,
)
