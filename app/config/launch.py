"""The world that a session carries with it, because the worker's own is nobody's."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from roost.app.config.env import switch
from roost.app.config.paths import Paths

Mode = Literal["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"]
Effort = Literal["low", "medium", "high", "xhigh", "max"]
Scope = Literal["user", "project", "local"]
MODEL_LINES = ("opus", "sonnet", "haiku", "fable")
OWNER = "ROOST_OWNER"
"""The variable that marks a command's processes as belonging to its session."""
_PATHS = (
    "ROOST_HOME",
    "CLAUDE_CONFIG_DIR",
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "CLAUDE_CODE_CLIENT_CERT",
    "CLAUDE_CODE_CLIENT_KEY",
)


class CallbackGroup(Struct, frozen=True, rename="camel"):
    """Hooks that are functions of the program that runs the session."""

    hook_callback_ids: tuple[str, ...]
    matcher: str | None = None
    timeout: float | None = None
    on_failure: Literal["continue", "block"] = "continue"


class Flags(Struct, frozen=True, omit_defaults=True):
    """The command line. A file that a flag names has already been read."""

    model: str | None = None
    effort: Effort | None = None
    permission_mode: Mode | None = None
    fallback_model: tuple[str, ...] = ()
    betas: tuple[str, ...] = ()
    allowed_tools: tuple[str, ...] = ()
    disallowed_tools: tuple[str, ...] = ()
    tools: tuple[str, ...] | None = None
    add_dirs: tuple[str, ...] = ()
    allows_bypass: bool = False
    restricted: bool = False
    system_prompt: str | None = None
    append_system_prompt: str | None = None
    system_prompt_snapshot: Literal["on", "off"] | None = None
    autocompact: int | None = None
    """In tokens; 0 stands for the model's own limit."""
    no_session_persistence: bool = False
    verbose: bool = False
    debug: tuple[str, ...] | None = None
    """The debug log's filter; None if no such log is kept."""
    debug_file: str | None = None
    max_turns: int | None = None
    max_budget_usd: float | None = None
    json_schema: str | None = None
    narrates: bool = False
    """Each step is printed, so the caller is told of those that are not logged."""
    include_partial_messages: bool = False
    permission_prompt_tool: str | None = None
    """An MCP tool, or `stdio` for the caller."""
    hook_callbacks: dict[str, list[CallbackGroup]] | None = None
    skills: tuple[str, ...] | None = None
    """The only ones that the model may load."""
    thinking: bool | None = None
    max_thinking_tokens: int | None = None
    thinking_display: str = "summarized"
    task_budget: int | None = None
    name: str | None = None
    worktree: str | None = None
    """A name, a pull request, or empty for a generated name."""
    isolates_lazily: bool = False
    """Nobody is watching, so it moves to a worktree before its first edit."""
    agent: str | None = None
    agents: dict[str, Any] | None = None
    append_subagent_system_prompt: str | None = None
    mcp_config: dict[str, Any] | None = None
    """The entries of servers, by name."""
    mcp_files: tuple[str, ...] = ()
    strict_mcp_config: bool = False
    plugin_dirs: tuple[str, ...] = ()
    plugin_urls: tuple[str, ...] = ()
    """The command fetches these, and passes them on as folders."""
    bare: bool = False
    safe_mode: bool = False
    disable_slash_commands: bool = False
    setup: Literal["init", "maintenance"] | None = None
    """The trigger of the Setup hooks to run first."""
    settings: dict[str, Any] | None = None
    settings_file: str | None = None
    setting_sources: tuple[Scope, ...] = ("user", "project", "local")
    withheld: dict[str, str] | None = None
    """The fields that lost their secrets on the way to disk, with a digest of each as it was."""


class Launch(Struct, frozen=True, dict=True):
    """Where and how a session was started. It holds secrets, so it is never written to disk."""

    directory: str
    # Bytes, because an environment need not be valid UTF-8.
    environ: bytes
    umask: int
    flags: Flags = Flags()
    interactive: bool = True
    trusted_once: str | None = None
    skipped_settings: tuple[str, ...] = ()
    host: str = ""
    """The other machine that the session runs on. `directory` is on this one all the same."""
    host_directory: str = ""
    """Where on that machine, if not in its usual place."""
    remote_control: str | None = None
    """Serve the session to browsers once it opens, under this name if there is one."""
    in_browser: bool = False
    """The user is not at this machine's terminal."""

    @classmethod
    def of(
        cls, directory: Path, env: Mapping[str, str], flags: Flags, *, interactive: bool
    ) -> "Launch":
        umask = os.umask(0o077)
        os.umask(umask)
        # The worker has no current directory to find these from.
        env = {**env, **{name: str(directory / env[name]) for name in _PATHS if env.get(name)}}
        # A session started from another's shell does not end with that one.
        env.pop(OWNER, None)
        environ = os.fsencode("\0".join(f"{name}={value}" for name, value in env.items()))
        return cls(str(directory), environ, umask, flags, interactive)

    @cached_property
    def env(self) -> dict[str, str]:
        return dict(pair.split("=", 1) for pair in os.fsdecode(self.environ).split("\0") if pair)

    @property
    def can_ask(self) -> bool:
        """Whether a person, or a program on their behalf, answers questions."""
        return self.interactive or self.flags.permission_prompt_tool == "stdio"

    @property
    def is_bare(self) -> bool:
        """Nothing is discovered: only what the command line names is loaded."""
        return self.flags.bare or switch(self.env, "CLAUDE_CODE_SIMPLE")

    @property
    def is_safe_mode(self) -> bool:
        """Nothing that the user or the project has customised is loaded."""
        return self.flags.safe_mode or switch(self.env, "CLAUDE_CODE_SAFE_MODE")

    @cached_property
    def paths(self) -> Paths:
        return Paths(self.env)


def passed_on(launch: Launch) -> Launch:
    """A session's flags are its own. Only those that restrict it reach the sessions around it."""
    flags = launch.flags
    return replace(
        launch,
        flags=Flags(
            disallowed_tools=flags.disallowed_tools,
            restricted=flags.restricted,
            safe_mode=flags.safe_mode,
            setting_sources=flags.setting_sources,
        ),
    )
