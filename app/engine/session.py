"""A loaded session: its log, the folds of that log, and who is watching."""

import asyncio
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import TypeVar, get_args

import msgspec

from roost.app.config.env import choice
from roost.app.config.errors import RoostError
from roost.app.config.launch import MODEL_LINES, Effort, Mode
from roost.app.config.modes import default_mode, objection_to
from roost.app.engine.caller import Caller
from roost.app.engine.chores import Chores
from roost.app.engine.feature import Feature, Features
from roost.app.engine.footing import Footing
from roost.app.engine.gate import Gate
from roost.app.engine.happenings import Happening
from roost.app.engine.history import History
from roost.app.engine.hooking import Hooking
from roost.app.engine.live import Live
from roost.app.engine.questions import Questions
from roost.app.engine.world import World
from roost.app.extensions.agents import AgentType
from roost.app.model.request import Prompt
from roost.app.protocol import records as r
from roost.app.protocol.events import Status
from roost.app.protocol.usage import Spend
from roost.app.protocol.wire import encoded
from roost.app.tools.shell.jobs import Jobs

R = TypeVar("R", bound=r.Record)


class Session:
    hooks: Hooking

    def __init__(
        self,
        history: History,
        footing: Footing,
        gate: Gate,
        features: Iterable[type[Feature]],
        parent: "Session | None" = None,
    ) -> None:
        self.footing = footing
        self.launch = launch = footing.launch
        self.parent = parent
        """Set for a subagent."""
        self.agent: AgentType | None = None
        """The definition that it runs as, if any."""
        self.id = history.log.path.stem
        self.agent_id = self.id.removeprefix("agent-") if parent else ""
        """What its parent, hooks and SDKs call a subagent."""
        self.log_path = str(history.log.path)
        self.history = history
        self.state, self.context = history.state, history.context
        history.is_temporary = history.log.path.parent == launch.paths.unsaved.resolve()
        self.gate = gate
        self.live = Live(self.status)
        self.caller: Caller = (
            parent.caller if parent else Caller(self.mask, exists=not launch.interactive)
        )
        self.is_ending = False
        self.borrowers: set[asyncio.Task[None]] = set()
        self.questions = Questions(self.record)
        self.chores = Chores(self.live.advise)
        self.on_wake: Callable[[], None] = lambda: None
        self.is_attended: Callable[[], bool] = lambda: False
        """Whether a user has it open."""
        self.features = Features()
        self.world = World(footing, self.id, history.folder, self.state, self.live.advise)
        self.world.parent = parent.world if parent else None
        self.world.tasks.on_change = self.live.changed
        self.world.jobs = Jobs(
            history.folder / "shell",
            launch.umask,
            self.world.tasks,
            self._announce,
            lambda: self.world.secrets,
        )
        history.on_close.append(self.world.jobs.stop_watching)
        if not self.state.started:
            self.record(
                r.SessionStarted(r.LOG_VERSION, self.id, launch.directory, launch.interactive)
            )
        if not self.state.configured:
            values = self.world.settings.values
            model = self.world.model_id(self.world.client.default_model())
            self.record(r.Configured(model, default_mode(values), values.effort_level))
        self.feature_kinds = tuple(features)
        for kind in self.feature_kinds:
            self.features.add(feature := kind(self))
            self.world.add_feature(feature, feature.tools())
        self.world.check_tools()

    @property
    def main(self) -> "Session":
        """The session that the user sees."""
        return self.parent.main if self.parent else self

    @property
    def configured(self) -> r.Configured:
        assert self.state.configured
        return self.state.configured

    @property
    def effort(self) -> Effort | None:
        levels: tuple[Effort, ...] = get_args(Effort)
        forced = choice(self.world.settings.env, "CLAUDE_CODE_EFFORT_LEVEL", levels)
        return forced or self.configured.effort

    def tuned(self, prompt: Prompt) -> Prompt:
        """`prompt` at this session's speed, and with or without thinking."""
        state, values = self.main.state, self.world.settings.values
        flags = self.launch.flags
        thinks = values.always_thinking_enabled if flags.thinking is None else flags.thinking
        return msgspec.structs.replace(
            prompt,
            fast=values.fast_mode if state.fast is None else state.fast,
            thinking=thinks if state.thinking is None else state.thinking,
            thinking_budget=flags.max_thinking_tokens,
            thinking_display=flags.thinking_display,
            task_budget=None if self.parent else flags.task_budget,
        )

    def record(self, record: R, *, even_if_unsaved: bool = False) -> R:
        """Make a fact part of the session: log it, fold it in and tell the watchers."""
        if not isinstance(record, r.Replied):
            record = self._as_stored(record)
        if isinstance(record, r.TurnEnded):
            # A script exits on this, unless it has heard that a background command still runs.
            self.live.flush()
        self.live.publish(self.history.log.append(record, may_hold=even_if_unsaved))
        self.history.apply(record)
        for feature in self.features.at(Feature.recorded):
            feature.recorded(record)
        return record

    def lend_to(self, task: asyncio.Task[None]) -> None:
        """Stay whole for a task that may go on using this session after it has ended."""
        self.borrowers.add(task)
        task.add_done_callback(self.borrowers.discard)
        if self.parent:
            self.parent.lend_to(task)

    def note(self, happening: Happening) -> None:
        for feature in self.features.at(Feature.happened):
            feature.happened(happening)

    def mask(self, text: str) -> str:
        return self.world.secrets.mask(text)

    def _as_stored(self, record: R) -> R:
        """Without credentials, or the bytes of a file's name that are not text."""
        masked = self.world.secrets.mask_bytes(data := encoded(record))
        is_same = masked == data and "\ufffd".encode() not in data
        return record if is_same else msgspec.json.decode(masked, type=type(record))

    def notice(self, level: r.Level, text: str) -> None:
        self.record(r.Noticed(level, text), even_if_unsaved=True)

    def wake(self, text: str) -> None:
        """Tell the model something that it should act on, in a new turn if it is idle."""
        self.record(r.Queued(text, "wake"), even_if_unsaved=True)
        self.on_wake()

    def _announce(self, text: str, is_news: bool) -> None:
        self.notice("info", text)
        # Once print mode or a subagent has given its result, nobody would read another turn.
        if is_news and self.launch.interactive and not self.parent:
            self.wake(text)
        else:
            self.record(r.Queued(text, "reminder"), even_if_unsaved=True)

    def configure(
        self, model: str | None = None, effort: Effort | None = None, mode: Mode | None = None
    ) -> None:
        now, client = self.configured, self.world.client
        if mode:
            self.world.reload_settings()
            if objection := objection_to(mode, self.launch, self.world.settings.values):
                raise RoostError(objection)
        if model:
            self.world.reload_settings()
            client.refresh()
            model = self.world.model_id(client.default_model() if model == "default" else model)
            for alias in get_close_matches(model, MODEL_LINES, 1, 0.75):
                self.live.advise(f"Roost knows no model {model!r}. Did you mean {alias}?")
        wanted = (model or now.model, mode or now.mode, effort or now.effort)
        if wanted != (now.model, now.mode, now.effort):
            self.record(r.Configured(*wanted))
            self.questions.reconsider()
        if effort and (usable := self.world.model.nearest_effort(effort)) != effort:
            instead = f"so it uses {usable}" if usable else "or any other level"
            self.live.advise(
                f"{self.configured.model} does not take the effort {effort}, {instead}."
            )

    def status(self) -> Status:
        model, since = self.world.model, self.state.turn_began or self.live.busy_since
        is_working = since is not None
        status = Status(
            self.log_path,
            self.launch.directory,
            model.id,
            model.nearest_effort(self.effort),
            self.configured.mode,
            self.context.tokens,
            model.context_window,
            sum(self.state.spend.values(), Spend()).cost,
            since,
            self.live.activity if is_working else "",
            self.live.delay if is_working else "",
            self.questions.current,
            self.state.queued_prompts,
            tasks_running=len(self.world.tasks.running),
            can_background=self.world.tasks.has_foreground,
        )
        for feature in self.features.at(Feature.describe):
            status = feature.describe(status)
        return status
