"""A session's own settings, environment and permissions. It is the `Workspace` that tools get."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from roost.app.config.env import switch
from roost.app.config.errors import RoostError
from roost.app.config.files import BrokenFile
from roost.app.config.secrets import Secrets, without_keys
from roost.app.config.settings import Settings
from roost.app.engine.feature import Feature, Features
from roost.app.engine.footing import Footing
from roost.app.engine.state import State
from roost.app.model.client import ModelClient
from roost.app.model.table import Model
from roost.app.permissions.assembly import assemble, warnings_about
from roost.app.permissions.effects import Reads
from roost.app.permissions.policy import Policy
from roost.app.protocol.records import Grant, Seen
from roost.app.tools.background import Tasks
from roost.app.tools.base import Tool
from roost.app.tools.registry import TOOLS
from roost.app.tools.shell.jobs import Jobs

T = TypeVar("T")
_OPUS_PLAN = "opusplan"
_CREDENTIAL = re.compile(
    r"(ANTHROPIC|AWS|AZURE|GOOGLE|CLAUDE_CODE)_\w*(KEY|KEY_ID|SECRET|TOKEN|CREDENTIALS|HEADERS)"
    r"|AWS_BEARER_TOKEN_BEDROCK|CLAUDE_CODE_CLIENT_KEY_PASSPHRASE"
)


class World:
    jobs: Jobs
    parent: "World | None" = None

    def __init__(
        self,
        footing: Footing,
        session_id: str,
        folder: Path,
        state: State,
        warn: Callable[[str], None],
    ) -> None:
        self.launch = launch = footing.launch
        self.paths = launch.paths
        self.root = Path(launch.directory)
        self.umask = launch.umask
        self.tools = dict(TOOLS)
        self.tasks = Tasks()
        self.variables: dict[str, str] = {}
        """What features add to the environment of commands."""
        self.files = footing.files
        self.settings: Settings = self.files.current()
        self.client = ModelClient(launch, lambda: self.settings)
        self._session_id = session_id
        self._folder = folder
        self._state = state
        self._warn = warn
        self._policy: tuple[object, Policy] | None = None
        self._secrets: tuple[Settings, str | None, Secrets] | None = None
        self.exports: dict[str, str] = {}
        """More for the environment of child processes."""
        self.may_adopt: Callable[[Settings], bool] = lambda settings: True
        """Asked before edited settings come into force."""
        self._features: dict[type, Any] = {}
        self._in_order = Features()

    def add_feature(self, feature: Feature, tools: Iterable[type[Tool]]) -> None:
        self._features[type(feature)] = feature
        self._in_order.add(feature)
        self.tools |= {tool.__name__: tool for tool in tools}

    def feature(self, kind: type[T]) -> T:
        if kind not in self._features and self.parent:
            return self.parent.feature(kind)
        feature: T = self._features[kind]
        return feature

    def check_tools(self) -> None:
        """Once every tool is known, report flags and rules that name none."""
        for name in self.launch.flags.tools or ():
            if name not in self.tools:
                raise RoostError(
                    f"--tools: there is no tool {name!r}. Choose from {', '.join(self.tools)}."
                )
        self._report_settings()

    def reload_settings(self) -> None:
        if self.parent:
            self.parent.reload_settings()
            self.settings = self.parent.settings
            return
        try:
            settings = self.files.current()
        except BrokenFile as error:
            self._warn(f"{error}. The settings from before this edit stay in force.")
            return
        if settings is not self.settings and self.may_adopt(settings):
            self.adopt(settings)

    def adopt(self, settings: Settings) -> None:
        self.settings = settings
        self._report_settings()

    def _report_settings(self) -> None:
        for warning in warnings_about(self.settings, self.tools):
            self._warn(warning)

    @property
    def model(self) -> Model:
        assert self._state.configured
        name, mode = self._state.configured.model, self._state.configured.mode
        plans_with_opus = (name, mode) == (_OPUS_PLAN, "plan") and self.client.is_available("opus")
        return self.client.resolve("opus" if plans_with_opus else name)

    def model_id(self, name: str) -> str:
        """What to log for a model, so that an alias does not drift in mid-session."""
        if name != self.client.default_model() and not self.client.is_available(name):
            allowed = ", ".join(self.settings.values.available_models or ()) or "none"
            raise RoostError(f"{name} is not among the availableModels: {allowed}.")
        return _OPUS_PLAN if name.lower() == _OPUS_PLAN else self.client.resolve(name).id

    @property
    def secrets(self) -> Secrets:
        known, in_use = self._secrets, self.client.secret
        if not known or known[0] is not self.settings or known[1] != in_use:
            secrets = Secrets.of(self.settings, self.paths, in_use)
            known = self._secrets = self.settings, in_use, secrets
        return known[2]

    @property
    def directory(self) -> Path:
        last = self._state.shell_directory
        return Path(last) if last and Path(last).is_dir() else self.root

    @property
    def env(self) -> dict[str, str]:
        env = without_keys(self.settings, self.client.endpoint.source)
        env = {name: value for name, value in env.items() if not name.startswith("OTEL_")}
        if switch(env, "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB"):
            env = {name: value for name, value in env.items() if not _CREDENTIAL.fullmatch(name)}
        env |= self.parent.variables if self.parent else self.variables
        return env | {
            **self._exports(),
            "PWD": str(self.directory),
            "CLAUDECODE": "1",
            "CLAUDE_CODE_SESSION_ID": self._session_id,
            "AI_AGENT": "roost",
            "GIT_TERMINAL_PROMPT": "0",
        }

    def _exports(self) -> dict[str, str]:
        return (self.parent._exports() if self.parent else {}) | self.exports

    @property
    def grants(self) -> tuple[Grant, ...]:
        """What the user allows a session, they allow its subagents."""
        return self.parent.grants if self.parent else self._state.grants

    @property
    def policy(self) -> Policy:
        assert self._state.configured
        facts = self.settings, self._state.configured.mode, self.root, self.grants
        if not self._policy or self._policy[0] != facts:
            self._policy = facts, assemble(self.launch, *facts, self._folder)
        policy = self._policy[1]
        for feature in self._in_order.at(Feature.shape_policy):
            policy = feature.shape_policy(policy)
        return policy

    def has_tool(self, name: str) -> bool:
        features = self._in_order.at(Feature.offers)
        return name in self.tools and all(feature.offers(name) for feature in features)

    def is_left_out(self, name: str) -> bool:
        """By `--tools`."""
        chosen, tool = self.launch.flags.tools, self.tools.get(name)
        return bool(chosen is not None and name not in chosen and tool and not tool.is_external)

    def is_offered(self, name: str) -> bool:
        return bool(self.offered_tools([name]))

    def offered_tools(self, among: Iterable[str] = ()) -> list[str]:
        policy = self.policy
        return [
            name
            for name in among or self.tools
            if not self.is_left_out(name) and self.has_tool(name) and not policy.denial_of(name)
        ]

    def seen(self, path: Path) -> Seen | None:
        return self._state.seen.get(str(path))

    def can_read_unasked(self, path: Path) -> bool:
        return (
            self.is_offered("Read")
            and self.policy.decide("Read", Reads.at(path)).behavior == "allow"
        )

    def is_working_folder(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self.policy.places.working)

    def hides(self, searched: Path) -> Callable[[str], bool]:
        return self.policy.files.hider(searched)
