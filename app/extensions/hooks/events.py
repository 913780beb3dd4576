"""The events, and how each treats its hooks."""

from typing import NamedTuple


class Event(NamedTuple):
    subject: str | None = None
    """The input field that a matcher tests."""
    can_block: bool = False
    takes_plain_text: bool = False
    """Whether output that is not JSON reaches the model."""
    exports: bool = False
    """Whether hooks get `CLAUDE_ENV_FILE`."""
    timeout: float | None = None


EVENTS = {
    "SessionStart": Event("source", takes_plain_text=True, exports=True),
    "Setup": Event("trigger", exports=True),
    "UserPromptSubmit": Event(can_block=True, takes_plain_text=True, timeout=30),
    "UserPromptExpansion": Event("command_name", can_block=True, takes_plain_text=True),
    "PreToolUse": Event("tool_name", can_block=True),
    "PermissionRequest": Event("tool_name"),
    "PermissionDenied": Event("tool_name"),
    "PostToolUse": Event("tool_name", can_block=True),
    "PostToolUseFailure": Event("tool_name", can_block=True),
    "PostToolBatch": Event(can_block=True),
    "Stop": Event(can_block=True),
    "StopFailure": Event("error"),
    "SubagentStart": Event("agent_type"),
    "SubagentStop": Event("agent_type", can_block=True),
    "TaskCreated": Event(can_block=True),
    "TaskCompleted": Event(can_block=True),
    "TeammateIdle": Event(can_block=True),
    "Notification": Event("notification_type"),
    "MessageDisplay": Event(timeout=10),
    "InstructionsLoaded": Event("load_reason"),
    "ConfigChange": Event("source", can_block=True),
    "CwdChanged": Event(exports=True),
    "FileChanged": Event("file_path", exports=True),
    "DirectoryAdded": Event("source"),
    "WorktreeCreate": Event(can_block=True),
    "WorktreeRemove": Event(),
    "PreCompact": Event("trigger", can_block=True),
    "PostCompact": Event("trigger"),
    "Elicitation": Event("mcp_server_name", can_block=True),
    "ElicitationResult": Event("mcp_server_name", can_block=True),
    "SessionEnd": Event("reason", timeout=1.5),
}
