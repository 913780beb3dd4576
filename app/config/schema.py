"""The settings that Roost understands. Other keys in a settings file are left alone.

docs/settings.md is generated from the docstrings here, and from the headings in `Values`.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from roost.app.config.hosts import HostEntry, RemoteControl
from roost.app.config.launch import Effort, Mode
from roost.app.config.sandbox import Sandbox
from roost.app.config.tokens import LARGEST_WINDOW, SMALLEST_WINDOW

NAME = r"^\w[\w.-]{0,99}\Z"
Name = Annotated[str, Meta(pattern=NAME)]
"""A plugin's or a marketplace's. It becomes a folder, and a part of `plugin@marketplace`."""
VariableName = Annotated[str, Meta(pattern=r"^[^=\0]+\Z")]
VariableText = Annotated[str, Meta(pattern=r"^[^\0]*\Z")]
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
    """Rules for calls that run unasked."""
    ask: list[str] = []
    """Rules for calls that always ask."""
    deny: list[str] = []
    """Rules for calls that never run."""
    additional_directories: list[str] = []
    """More folders that count as the project."""
    default_mode: Mode | Literal["manual"] = "default"
    """The mode of a new session. A repository cannot choose `auto` or bypass."""
    disable_bypass_permissions_mode: Literal["disable"] | None = None
    """Removes bypass mode, whichever file sets it."""
    disable_auto_mode: Literal["disable"] | None = None
    """Removes auto mode, whichever file sets it."""


class AutoMode(Struct, frozen=True):
    environment: list[str] | None = None
    """What is trusted, and what is production. In each list, `$defaults` keeps the built-in
    entries."""
    allow: list[str] | None = None
    """Exceptions to `soft_deny`."""
    soft_deny: list[str] | None = None
    """Blocked, unless `allow` covers it or you asked for that very action."""
    hard_deny: list[str] | None = None
    """Always blocked."""
    classify_all_shell: bool = field(default=False, name="classifyAllShell")
    """Suspends every Bash allow rule in auto mode."""


class Worktrees(Struct, frozen=True, rename="camel"):
    base_ref: Literal["fresh", "head"] = "fresh"
    """`fresh` starts from `origin`'s default branch, or from the local one if that has commits to
    push. It is fetched at most once a day, for up to 5 s. With no remote, and with `head`, a
    worktree starts from this checkout's `HEAD`."""
    bg_isolation: Literal["worktree", "none"] = "worktree"
    """`none` lets background sessions edit where they start."""
    symlink_directories: list[str] = []
    """Folders, such as `node_modules`, to link to rather than rebuild."""
    sparse_paths: list[str] = []
    """The only folders to check out."""
    setup: str | None = None
    """A command, such as `npm ci`, run once in each new or restored worktree, but not a pull
    request's. Edits and commands wait for it; a failure is shown to you and the model."""


class DeclaredMarketplace(Struct, frozen=True):
    source: dict[str, Any]


class PluginConfig(Struct, frozen=True):
    options: dict[str, Any] = {}


class Budget(Struct, frozen=True, rename="camel"):
    session_usd: Annotated[float, Meta(gt=0)] | None = None
    """A session pauses and asks once it has spent this."""
    daily_usd: Annotated[float, Meta(gt=0)] | None = None
    """The same for all of this machine's sessions since local midnight."""

    @property
    def caps(self) -> tuple[float | None, float | None]:
        return self.session_usd, self.daily_usd


class Land(Struct, frozen=True):
    check: str | None = None
    """A command that must pass on the rebased work before it lands."""


class StatusCommand(Struct, frozen=True, rename="camel"):
    command: str = ""
    """Gets JSON on stdin. Its output stands above the footer."""
    padding: Annotated[int, Meta(ge=0)] = 0
    """Columns to indent it by."""
    refresh_interval: Annotated[float, Meta(ge=1)] | None = None
    """Also runs it every so many seconds."""
    hide_vim_mode_indicator: bool = False
    """Leaves the vim mode to the command."""


class LinkPattern(Struct, frozen=True):
    pattern: str
    url: str = ""
    label: str = ""


class Spellcheck(Struct, frozen=True):
    enabled: bool = False
    """Underlines misspelt words in the prompt, but not code."""
    checker: Literal["auto", "aspell", "hunspell", "ispell"] = "auto"
    """The program to ask."""
    language: Annotated[str, Meta(pattern=r"^(\w[\w,.-]*)?$")] = ""
    """Its dictionary, such as `en_GB`."""
    color: str = ""
    """The colour of the underlined words."""


class FileSuggestion(Struct, frozen=True):
    command: str = ""
    """Answers `@` in place of Roost. It gets `{"query": "…"}` on stdin, and has 5 s to print up to
    15 paths."""


class Voice(Struct, frozen=True, rename="camel"):
    enabled: bool | None = None
    """Turns dictation on. In managed settings, `false` forbids it."""
    mode: Literal["hold", "tap"] = "hold"
    """Hold the key while you speak, or tap it to start and stop."""
    auto_submit: bool = False
    """Sends on release in hold mode."""
    model: Annotated[str, Meta(min_length=1)] = "openai/whisper-base"
    """A Whisper repository on Hugging Face, with `model.safetensors` or in CTranslate2's format; or
    a folder in the latter, written with `/`, `./` or `~/`."""


class ServerRule(Struct, frozen=True, rename="camel"):
    server_name: str = ""
    server_command: list[str] = []
    server_url: str = ""

    def __post_init__(self) -> None:
        if sum(map(bool, (self.server_name, self.server_command, self.server_url))) != 1:
            raise ValueError("Expected one of serverName, serverCommand and serverUrl")


class Values(Struct, frozen=True, rename="camel"):
    # Models: configuration.md#models
    model: str | None = None
    """The default for `--model`."""
    fallback_model: list[str] | str = []
    """Models to try in order when the model is overloaded."""
    model_overrides: dict[str, str] = {}
    """For a model's id, the name that your provider is sent."""
    available_models: list[str] | None = None
    """The aliases and ids that may be chosen."""
    enforce_available_models: bool = False
    """`availableModels` binds the default model too."""
    models: dict[str, ModelFacts] = {}
    """For a model's id, its `contextWindow`, `maxOutputTokens` and `price`."""
    effort_level: Effort | None = None
    """The default for `--effort`."""
    fast_mode: bool = False
    """Asks for fast output, at twice the price, where the model has it."""
    always_thinking_enabled: bool = True
    """`false` turns thinking off, where the model allows that."""
    language: str | None = None
    """The language of replies, session titles and dictation."""

    # Environment: configuration.md#credentials
    env: dict[VariableName, VariableText | int] = {}
    """Variables for the session."""
    api_key_helper: str | None = None
    """A command that prints the API key."""
    expose_credential_to_shell: bool = False
    """Leaves the key in the environment of the agent's commands."""

    # Conversations: conversations.md
    auto_compact_enabled: bool = True
    """Summarises a conversation that nears its limit."""
    auto_compact_window: Annotated[int, Meta(ge=SMALLEST_WINDOW, le=LARGEST_WINDOW)] | None = None
    """That limit, in tokens, if not the model's."""
    offer_summary_on_resume: bool = True
    """Offers to resume a long, idle conversation from a summary."""
    file_checkpointing_enabled: bool = True
    """Keeps what `/rewind` restores files from."""
    away_summary_enabled: bool = True
    """Gives a recap when you return. `CLAUDE_CODE_ENABLE_AWAY_SUMMARY=0` also turns it off."""
    cleanup_period_days: Annotated[int, Meta(ge=1)] | None = None
    """Erases idle conversations and pastes after this long, and removes background and subagent
    worktrees that hold no work. Unset, nothing expires."""

    # Permissions: permissions.md
    permissions: Permissions = Permissions()
    allow_managed_permission_rules_only: bool = False
    """Ignores everyone else's allow rules."""
    skip_dangerous_mode_permission_prompt: bool = False
    """Records your consent to bypass mode."""
    ask_user_question_timeout: Literal["60s", "5m", "10m", "never"] = "never"
    """How long the agent's own questions wait."""

    # Auto mode: auto-mode.md
    auto_mode: AutoMode = AutoMode()
    disable_auto_mode: Literal["disable"] | None = None
    """The same as `permissions.disableAutoMode`."""
    use_auto_mode_during_plan: bool = True
    """In plan mode, commands go to the classifier rather than ask."""

    # The sandbox: sandbox.md
    sandbox: Sandbox = Sandbox()

    # Instructions and memory: memory.md
    claude_md: str | None = None
    """Instructions that load after the managed `CLAUDE.md`."""
    claude_md_excludes: list[str] = []
    """Globs of absolute paths of instruction files to leave out."""
    auto_memory_enabled: bool = True
    """The agent keeps notes between sessions."""
    auto_memory_directory: str | None = None
    """Where it keeps them."""

    # Skills and agents: skills.md
    agent: str | None = None
    """The default for `--agent`."""
    output_style: str | None = None
    """The name of an output style."""
    skill_overrides: dict[str, Visibility] = {}
    """For a skill's name: `on`, `name-only`, `user-invocable-only` or `off`."""
    disable_bundled_skills: bool = False
    """Removes the skills that come with Roost."""
    disable_skill_shell_execution: bool = False
    """Skills run no commands as they load."""

    # Hooks: hooks.md
    hooks: dict[str, Any] = {}
    """For an event, its matchers and their hooks."""
    disable_all_hooks: bool = False
    """Turns off all but managed hooks, and those too if policy sets it."""
    allow_managed_hooks_only: bool = False
    """Only managed hooks run."""
    allowed_http_hook_urls: list[str] | None = None
    """The only addresses that HTTP hooks may call."""
    http_hook_allowed_env_vars: list[str] | None = None
    """The only variables that their headers may use."""

    # MCP: mcp.md
    enabled_mcpjson_servers: list[str] = []
    """The project's servers that you approved."""
    disabled_mcpjson_servers: list[str] = []
    """Those that you refused. It wins."""
    enable_all_project_mcp_servers: bool = False
    """Approves all of them."""
    allowed_mcp_servers: list[ServerRule] | None = None
    """The only servers that run, in any scope: `{"serverName"}`, `{"serverCommand": […]}` or
    `{"serverUrl"}` with `*`. A name allows a server only if no command, or no URL, is listed for
    its kind."""
    denied_mcp_servers: list[ServerRule] = []
    """Servers that never run, in the same form. It wins."""
    allow_managed_mcp_servers_only: bool = False
    """Only the managed allowlist counts."""

    # Plugins: plugins.md
    enabled_plugins: dict[str, bool | list[str]] = {}
    """For `name@marketplace`, whether it loads. A managed entry cannot be overruled."""
    extra_known_marketplaces: dict[Name, DeclaredMarketplace] = {}
    """For a marketplace's name, its `source`."""
    plugin_configs: dict[str, PluginConfig] = {}
    """For a plugin, its `options`."""
    strict_known_marketplaces: list[dict[str, Any]] | None = None
    """Only these sources may be added, installed from or loaded. An entry is a source, `owner/*`, a
    `hostPattern`, a `pathPattern` or `{"source": "skills-dir"}`."""
    blocked_marketplaces: list[dict[str, Any]] = []
    """These may not, however their address is spelled."""
    strict_plugin_only_customization: bool | list[str] = []
    """`true`, or any of `skills`, `agents`, `hooks`, `mcp`: only plugins and policy may give
    them."""
    disable_sideload_flags: bool = False
    """Refuses `--plugin-dir`, `--plugin-url`, `--agents` and `--mcp-config`."""
    disable_command_plugin_sources: bool | None = None
    """Refuses `command` sources. Unset, it follows `allowManagedHooksOnly`."""

    # Worktrees: worktrees.md
    worktree: Worktrees = Worktrees()
    land: Land = Land()

    # Caps: costs.md#caps
    budget: Budget = Budget()

    # The screen: appearance.md
    disable_agent_view: bool = False
    """Turns off background sessions, so that a session ends with its terminal."""
    left_arrow_opens_agents: bool = True
    """`←` opens the list from a foreground session."""
    ax_screen_reader: bool = False
    """Starts in screen-reader mode."""
    tui: Literal["default", "fullscreen"] = "fullscreen"
    """`default` is line mode, without a screen reader."""
    prefers_reduced_motion: bool = False
    """Stills the sign of work, the list's signs and the footer's count of agents."""
    verbose: bool = False
    """Unfolds thinking and tool calls, as `--verbose` does."""
    view_mode: Literal["default", "verbose"] | None = None
    """The same, and it wins over `verbose`."""
    theme: str = "dark"
    """A built-in theme, `auto` or `custom:<slug>`."""
    syntax_highlighting_disabled: bool = False
    """Leaves code uncoloured."""
    status_line: StatusCommand | None = None
    footer_links_regexes: list[str | LinkPattern] = []
    """Patterns whose matches become links in the footer."""
    preferred_notif_channel: NotificationChannel = "auto"
    """`auto` is a desktop notice in iTerm2, Kitty and Ghostty, and the bell elsewhere."""
    terminal_title_from_rename: bool = True
    """The terminal's title is the name that you gave the session."""
    terminal_progress_bar_enabled: bool = True
    """A busy mark on the tab, in Ghostty, iTerm2 3.6 and Windows Terminal."""
    copy_on_select: bool = True
    """Releasing a selection copies it. Otherwise only `ctrl+c` does."""
    wheel_scroll_acceleration_enabled: bool = True
    """A spun wheel gathers pace."""

    # The prompt: prompt.md
    editor_mode: Literal["normal", "emacs", "vim"] = "normal"
    """`emacs` is the same as `normal`."""
    vim_insert_mode_remaps: dict[str, Any] = {}
    """`{"jj": "<Esc>"}`: two characters typed within a second leave INSERT."""
    keybinding_flavor: Literal["classic", "readline"] = "classic"
    """With `readline`, `ctrl+w` cuts back to a space, words are only letters and digits, `alt+f`
    stops at a word's end and `alt+d` cuts."""
    emoji_completion_enabled: bool = True
    """Completes shortcodes."""
    external_editor_context: bool = False
    """The editor shows the last reply's final 50 lines as comments."""
    prompt_suggestion_enabled: bool = True
    """Guesses your next prompt. `CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION` overrides it."""
    respond_to_bash_commands: bool = True
    """The model replies to a `!` command."""
    respect_gitignore: bool = True
    """`@` leaves out ignored files. Without it, or outside git, it knows the shallowest 200,000."""
    file_suggestion: FileSuggestion = FileSuggestion()
    spellcheck: Spellcheck = Spellcheck()

    # Dictation: voice.md
    voice: Voice = Voice()
    voice_enabled: bool = False
    """Applies where `voice.enabled` is unset."""

    # Other machines: hosts.md
    hosts: dict[str, HostEntry] = {}
    """For a host's name, its `ssh` destination or `command`, and its `dir`. Read only from
    `$ROOST_HOME/settings.json`."""

    # Remote Control: remote-control.md
    remote_control: RemoteControl = RemoteControl()

    @property
    def restricts_hooks(self) -> bool:
        """Other commands that run unasked are held back with them."""
        return self.disable_all_hooks or self.allow_managed_hooks_only


# What an untrusted folder may set. A new key waits for trust unless it is added here.
HARMLESS = {"model", "effortLevel", "theme", "permissions.ask", "permissions.deny"}
HARMLESS |= {"permissions.disableBypassPermissionsMode", "permissions.disableAutoMode"}
HARMLESS |= {"disableAutoMode", "disabledMcpjsonServers", "deniedMcpServers"}
# Lists that replace a lower scope's rather than adding to it.
REPLACING = {"availableModels", "fallbackModel"}
