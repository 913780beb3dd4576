"""The settings that Roost understands. Other keys in a settings file are left alone."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from roost.app.config.hosts import HostEntry, RemoteControl
from roost.app.config.launch import Effort, Mode
from roost.app.config.sandbox import Sandbox
from roost.app.config.tokens import LARGEST_WINDOW, SMALLEST_WINDOW

NAME = r"^\w[\w.-]{0,99}\Z"
Name = Annotated[str, Meta(pattern=NAME)]
"""A plugin's or a marketplace's. It becomes a folder, and a part of `plugin@marketplace`."""
Tokens = Annotated[int, Meta(ge=1)]
Behavior = Literal["allow", "ask", "deny"]
Visibility = Literal["on", "name-only", "user-invocable-only", "off"]
NotificationChannel = Literal[
    "auto",
    "terminal_bell",
    "iterm2",
    "iterm2_with_bell",
    "kitty",
    "ghostty",
    "notifications_disabled",
]


class Price(Struct, frozen=True, rename="camel"):
    """US dollars per million tokens."""

    input: float
    output: float
    cache_read: float


class ModelFacts(Struct, frozen=True, rename="camel"):
    context_window: Tokens | None = None
    max_output_tokens: Tokens | None = None
    price: Price | None = None


class Permissions(Struct, frozen=True, rename="camel"):
    allow: list[str] = []
    ask: list[str] = []
    deny: list[str] = []
    additional_directories: list[str] = []
    default_mode: Mode | Literal["manual"] = "default"
    disable_bypass_permissions_mode: Literal["disable"] | None = None
    disable_auto_mode: Literal["disable"] | None = None


class AutoMode(Struct, frozen=True):
    environment: list[str] | None = None
    allow: list[str] | None = None
    soft_deny: list[str] | None = None
    hard_deny: list[str] | None = None
    classify_all_shell: bool = field(default=False, name="classifyAllShell")


class Worktrees(Struct, frozen=True, rename="camel"):
    base_ref: Literal["fresh", "head"] = "fresh"
    bg_isolation: Literal["worktree", "none"] = "worktree"
    symlink_directories: list[str] = []
    sparse_paths: list[str] = []
    setup: str | None = None


class DeclaredMarketplace(Struct, frozen=True):
    source: dict[str, Any]


class PluginConfig(Struct, frozen=True):
    options: dict[str, Any] = {}


class Budget(Struct, frozen=True, rename="camel"):
    session_usd: Annotated[float, Meta(gt=0)] | None = None
    daily_usd: Annotated[float, Meta(gt=0)] | None = None

    @property
    def caps(self) -> tuple[float | None, float | None]:
        return self.session_usd, self.daily_usd


class Land(Struct, frozen=True):
    check: str | None = None


class StatusCommand(Struct, frozen=True, rename="camel"):
    command: str = ""
    padding: Annotated[int, Meta(ge=0)] = 0
    refresh_interval: Annotated[float, Meta(ge=1)] | None = None
    hide_vim_mode_indicator: bool = False


class LinkPattern(Struct, frozen=True):
    pattern: str
    url: str = ""
    label: str = ""


class Spellcheck(Struct, frozen=True):
    enabled: bool = False
    checker: Literal["auto", "aspell", "hunspell", "ispell"] = "auto"
    language: Annotated[str, Meta(pattern=r"^(\w[\w,.-]*)?$")] = ""
    color: str = ""


class FileSuggestion(Struct, frozen=True):
    command: str = ""


class Voice(Struct, frozen=True, rename="camel"):
    enabled: bool | None = None
    mode: Literal["hold", "tap"] = "hold"
    auto_submit: bool = False
    model: Annotated[str, Meta(min_length=1)] = "openai/whisper-base"


class ServerRule(Struct, frozen=True, rename="camel"):
    server_name: str = ""
    server_command: list[str] = []
    server_url: str = ""

    def __post_init__(self) -> None:
        if sum(map(bool, (self.server_name, self.server_command, self.server_url))) != 1:
            raise ValueError("Expected one of serverName, serverCommand and serverUrl")


class Values(Struct, frozen=True, rename="camel"):
    model: str | None = None
    fallback_model: list[str] | str = []
    model_overrides: dict[str, str] = {}
    available_models: list[str] | None = None
    enforce_available_models: bool = False
    effort_level: Effort | None = None
    fast_mode: bool = False
    always_thinking_enabled: bool = True
    auto_compact_enabled: bool = True
    auto_compact_window: Annotated[int, Meta(ge=SMALLEST_WINDOW, le=LARGEST_WINDOW)] | None = None
    offer_summary_on_resume: bool = True
    file_checkpointing_enabled: bool = True
    away_summary_enabled: bool = True
    models: dict[str, ModelFacts] = {}
    env: dict[str, str | int] = {}
    api_key_helper: str | None = None
    expose_credential_to_shell: bool = False
    permissions: Permissions = Permissions()
    sandbox: Sandbox = Sandbox()
    allow_managed_permission_rules_only: bool = False
    skip_dangerous_mode_permission_prompt: bool = False
    auto_mode: AutoMode = AutoMode()
    disable_auto_mode: Literal["disable"] | None = None
    use_auto_mode_during_plan: bool = True
    ask_user_question_timeout: Literal["60s", "5m", "10m", "never"] = "never"
    claude_md: str | None = None
    claude_md_excludes: list[str] = []
    auto_memory_enabled: bool = True
    auto_memory_directory: str | None = None
    agent: str | None = None
    output_style: str | None = None
    skill_overrides: dict[str, Visibility] = {}
    disable_bundled_skills: bool = False
    disable_skill_shell_execution: bool = False
    hooks: dict[str, Any] = {}
    disable_all_hooks: bool = False
    allow_managed_hooks_only: bool = False
    allowed_http_hook_urls: list[str] | None = None
    http_hook_allowed_env_vars: list[str] | None = None
    enabled_mcpjson_servers: list[str] = []
    disabled_mcpjson_servers: list[str] = []
    enable_all_project_mcp_servers: bool = False
    allowed_mcp_servers: list[ServerRule] | None = None
    denied_mcp_servers: list[ServerRule] = []
    allow_managed_mcp_servers_only: bool = False
    enabled_plugins: dict[str, bool | list[str]] = {}
    extra_known_marketplaces: dict[Name, DeclaredMarketplace] = {}
    plugin_configs: dict[str, PluginConfig] = {}
    strict_known_marketplaces: list[dict[str, Any]] | None = None
    blocked_marketplaces: list[dict[str, Any]] = []
    strict_plugin_only_customization: bool | list[str] = []
    disable_sideload_flags: bool = False
    disable_command_plugin_sources: bool | None = None
    worktree: Worktrees = Worktrees()
    land: Land = Land()
    budget: Budget = Budget()
    cleanup_period_days: Annotated[int, Meta(ge=1)] | None = None
    language: str | None = None
    disable_agent_view: bool = False
    left_arrow_opens_agents: bool = True
    ax_screen_reader: bool = False
    tui: Literal["default", "fullscreen"] = "fullscreen"
    prefers_reduced_motion: bool = False
    verbose: bool = False
    view_mode: Literal["default", "verbose"] | None = None
    theme: str = "dark"
    syntax_highlighting_disabled: bool = False
    status_line: StatusCommand | None = None
    footer_links_regexes: list[str | LinkPattern] = []
    preferred_notif_channel: NotificationChannel = "auto"
    terminal_title_from_rename: bool = True
    terminal_progress_bar_enabled: bool = True
    editor_mode: Literal["normal", "emacs", "vim"] = "normal"
    vim_insert_mode_remaps: dict[str, Any] = {}
    keybinding_flavor: Literal["classic", "readline"] = "classic"
    emoji_completion_enabled: bool = True
    external_editor_context: bool = False
    prompt_suggestion_enabled: bool = True
    respond_to_bash_commands: bool = True
    respect_gitignore: bool = True
    file_suggestion: FileSuggestion = FileSuggestion()
    spellcheck: Spellcheck = Spellcheck()
    voice: Voice = Voice()
    voice_enabled: bool = False
    hosts: dict[str, HostEntry] = {}
    remote_control: RemoteControl = RemoteControl()
    copy_on_select: bool = True
    wheel_scroll_acceleration_enabled: bool = True


# What an untrusted folder may set. A new key waits for trust unless it is added here.
HARMLESS = {"model", "effortLevel", "theme", "permissions.ask", "permissions.deny"}
HARMLESS |= {"permissions.disableBypassPermissionsMode", "permissions.disableAutoMode"}
HARMLESS |= {"disableAutoMode", "disabledMcpjsonServers", "deniedMcpServers"}
# Lists that replace a lower scope's rather than adding to it.
REPLACING = {"availableModels", "fallbackModel"}
