"""What plugins give a session beyond its catalogue: programs, files to read and monitors."""

import asyncio
import os
from dataclasses import dataclass, field
from pathlib import Path

from roost.app.config.launch import Launch
from roost.app.config.plugins.finding import Survey
from roost.app.config.plugins.locks import refuse_sideloading
from roost.app.config.plugins.plugin import INLINE, SKILLS_DIR, Plugin
from roost.app.config.settings import Settings
from roost.app.engine.feature import Feature
from roost.app.engine.features.catalogue import Catalogue
from roost.app.engine.features.skills.history import SkillHistory
from roost.app.engine.session import Session
from roost.app.extensions.plugins.loading import folders_of, troubles_of
from roost.app.extensions.plugins.monitors import Monitor, monitors_of
from roost.app.permissions.assembly import with_places
from roost.app.permissions.policy import Policy
from roost.app.protocol.records import Record
from roost.app.protocol.topics.extensions import SkillInvoked
from roost.app.tools.background import allows_tasks
from roost.app.tools.shell.jobs import Watch


@dataclass
class Loaded:
    active: list[Plugin] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    roots: list[Path] = field(default_factory=list)
    programs: list[str] = field(default_factory=list)
    monitors: list[tuple[Plugin, Monitor]] = field(default_factory=list)


def _load(launch: Launch, settings: Settings) -> Loaded:
    survey = Survey(launch, settings)
    loaded = Loaded(survey.active, survey.problems)
    for plugin in survey.active:
        monitors = monitors_of(plugin)
        loaded.problems += troubles_of(plugin, launch, settings) + monitors.problems
        # An installed one said so when it was installed, and /plugin still does.
        loaded.problems += plugin.unsupported() if plugin.marketplace == INLINE else ()
        loaded.roots.append(plugin.root.resolve())
        loaded.programs += filter(os.path.isdir, [f"{plugin.root}/bin"])
        if (plugin.marketplace, plugin.scope) != (SKILLS_DIR, "project"):
            loaded.monitors += ((plugin, monitor) for monitor in monitors.items.values())
    return loaded


class Plugins(Feature):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.found: Loaded = (
            session.parent.world.feature(Plugins).found if session.parent else Loaded()
        )
        self._started: set[str] = set()
        self._seen: object = None
        refuse_sideloading(session.launch.flags, session.world.settings.values)

    async def preparing(self, *, by_user: bool) -> None:
        await self._look()

    def opened(self, *, by_user: bool) -> None:
        self._watch()

    async def before_prompt(self, text: str) -> None:
        if self._seen != self._basis():
            await self.refresh()

    def recorded(self, record: Record) -> None:
        if isinstance(record, SkillInvoked):
            self._watch()

    async def refresh(self) -> None:
        await self._look()
        self._watch()

    def shape_policy(self, policy: Policy) -> Policy:
        return with_places(policy, readable=self.found.roots) if self.found.roots else policy

    def _basis(self) -> object:
        """The catalogue has just looked, so looking again is of use only if it saw a change."""
        world = self.session.world
        return world.settings, [s for s in world.feature(Catalogue).sources() if s.kind == "plugin"]

    async def _look(self) -> None:
        session, world = self.session, self.session.world
        if session.parent:
            return
        self._seen = self._basis()
        self.found = await asyncio.to_thread(_load, world.launch, world.settings)
        for problem in self.found.problems:
            session.live.advise(problem)
        world.exports.pop("PATH", None)
        if self.found.programs:
            # Last, so that none of them stands in for a command that runs unasked, such as `ls`.
            path = world.settings.env.get("PATH") or os.defpath
            world.exports["PATH"] = os.pathsep.join([path, *self.found.programs])

    def _watch(self) -> None:
        if self.found.monitors:
            self.session.chores.start(self._start_monitors())

    async def _start_monitors(self) -> None:
        session, world = self.session, self.session.world
        for plugin, monitor in self.found.monitors:
            key, skill = f"monitor:{plugin.id}:{monitor.name}", f"{plugin.name}:{monitor.skill}"
            is_due = not monitor.skill or skill in session.history.fold(SkillHistory).invoked
            if key in self._started or not (is_due and self._runs_monitors()):
                continue
            self._started.add(key)
            if not world.jobs.find(key):  # Else it has outlived a worker.
                env = world.env | folders_of(plugin, world.launch)
                env["CLAUDE_PROJECT_DIR"] = world.launch.directory
                job = await world.jobs.start(
                    key, monitor.command, world.root, env, stdout_only=True
                )
                about = f"{plugin.name}: {monitor.description or monitor.name}"
                world.jobs.move_to_background(job, Watch(about, is_monitor=True))

    def _runs_monitors(self) -> bool:
        """They run unasked, as hooks do, so what stops hooks stops them."""
        session, settings = self.session, self.session.world.settings
        is_off = settings.values.restricts_hooks or not allows_tasks(settings.env)
        is_watched = session.launch.interactive and not session.parent
        return is_watched and not is_off and session.world.is_offered("Monitor")
