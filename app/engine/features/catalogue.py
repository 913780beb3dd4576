"""The skills, agents and styles that a session can use, kept in step with the disk."""

import asyncio
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from roost.app.config.env import switch
from roost.app.config.launch import Launch
from roost.app.config.nesting import is_within, lineage
from roost.app.config.project import CONFIG_FOLDERS
from roost.app.config.settings import Settings
from roost.app.config.trust import Trust
from roost.app.engine.feature import Feature
from roost.app.engine.session import Session
from roost.app.engine.state import Fold
from roost.app.extensions.agents import AgentType, find_agents
from roost.app.extensions.documents import Found
from roost.app.extensions.finding import all_sources, within_policy
from roost.app.extensions.skills.discovery import Skill, find_skills
from roost.app.extensions.sources import Source, nested_sources
from roost.app.extensions.styles import Style, find_styles
from roost.app.protocol.records import Record
from roost.app.protocol.topics.extensions import FolderTouched
from roost.app.repo.git import GitError, git
from roost.app.tools.errors import ToolError


@dataclass
class Shelves:
    sources: list[Source] = field(default_factory=list)
    skills: Found[Skill] = field(default_factory=Found)
    agents: Found[AgentType] = field(default_factory=Found)
    styles: Found[Style] = field(default_factory=Found)

    @property
    def problems(self) -> list[str]:
        return [*self.skills.problems, *self.agents.problems, *self.styles.problems]


def agents_in(launch: Launch, sources: Iterable[Source]) -> Found[AgentType]:
    return find_agents(sources, {} if launch.is_safe_mode else launch.flags.agents or {})


def scan(
    launch: Launch, settings: Settings, added: Iterable[Path] = (), touched: Iterable[Path] = ()
) -> Shelves:
    sources = all_sources(launch, settings, added)
    shelves = Shelves(sources, agents=agents_in(launch, sources), styles=find_styles(sources))
    if not launch.flags.disable_slash_commands:
        unwanted = {"managed", "user", "project", "bundled"} if launch.is_bare else set()
        if settings.values.disable_bundled_skills or switch(
            settings.env, "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS"
        ):
            unwanted.add("bundled")
        shelves.skills = find_skills(
            (source for source in sources if source.kind not in unwanted),
            within_policy(nested_sources(launch, touched), settings),
            Path(launch.directory),
        )
    return shelves


class Touched(Fold):
    def __init__(self) -> None:
        self.folders: list[Path] = []

    def apply(self, record: Record) -> None:
        if isinstance(record, FolderTouched):
            self.folders.append(Path(record.folder))


class Catalogue(Feature):
    main_only = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.shelves = Shelves()
        self._touched = session.history.fold(Touched).folders
        self._looked_in: set[Path] = set()
        # So that a script, or a Roost that it starts, can tell.
        if session.launch.is_bare:
            session.world.exports["CLAUDE_CODE_SIMPLE"] = "1"
        if session.launch.is_safe_mode:
            session.world.exports["CLAUDE_CODE_SAFE_MODE"] = "1"

    def sources(self) -> list[Source]:
        session = self.session
        return self.shelves.sources or session.footing.sources(
            session.world.settings, self._added()
        )

    def agent_named(self, name: str) -> AgentType:
        if not (agent := self.shelves.agents.items.get(name)):
            known = ", ".join(self.shelves.agents.items)
            raise ToolError(f"There is no agent type {name!r}. There are {known}.")
        return agent

    async def before_prompt(self, text: str) -> None:
        self.session.world.reload_settings()
        await self.refresh()

    async def before_request(self) -> None:
        if not self.shelves.sources:
            await self.refresh()

    async def refresh(self) -> None:
        session, world = self.session, self.session.world
        added, touched = self._added(), list(self._touched)
        fresh = await asyncio.to_thread(scan, world.launch, world.settings, added, touched)
        if self.shelves.sources and not await self._may_change(fresh.skills):
            fresh.skills = self.shelves.skills
        self.shelves = fresh
        for problem in fresh.problems:
            session.live.advise(problem)

    async def touch(self, file: Path) -> None:
        """The skills of the subdirectories above `file` count from now on."""
        root = self.session.world.root
        for folder in lineage(file.parent):
            if folder == root or not is_within(folder, root):
                break
            if folder in self._looked_in:
                continue
            self._looked_in.add(folder)
            has_skills = any(os.path.isdir(folder / name / "skills") for name in CONFIG_FOLDERS)
            if has_skills and folder not in self._touched and not await self._is_ignored(folder):
                self.session.record(FolderTouched(str(folder)))
                await self.refresh()

    async def _is_ignored(self, folder: Path) -> bool:
        """A dependency's skills are not the user's. Without trust, git cannot be asked."""
        world = self.session.world
        if world.settings.trust is Trust.NONE:
            return True
        with suppress(GitError):
            return bool(await git(world.root, world.env, "check-ignore", "--", str(folder)))
        return False

    async def _may_change(self, skills: Found[Skill]) -> bool:
        if not self.session.hooks.wants("ConfigChange"):
            return True
        old, new = ({s.path: s for s in f.items.values()} for f in (self.shelves.skills, skills))
        for path in sorted(path for path in old | new if old.get(path) != new.get(path)):
            outcome = await self.session.hooks.fire(
                "ConfigChange", source="skills", file_path=str(path)
            )
            if outcome.blocks:
                self.session.live.advise(f"The change to {path} is not in force: {outcome.block}")
                return False
        return True

    def _added(self) -> list[Path]:
        world = self.session.world
        return self.session.footing.added_folders(world.grants, world.root)
