"""Telling the model which skills there are, and the tool that loads one."""

from pathlib import Path
from typing import ClassVar

from roost.app.config.env import number
from roost.app.config.nesting import is_within
from roost.app.engine.feature import Feature
from roost.app.engine.features.catalogue import Catalogue
from roost.app.engine.features.skills.history import SkillHistory
from roost.app.engine.features.skills.invoking import Skills
from roost.app.engine.features.subagents.tools import rejoin_subagent
from roost.app.engine.state import PendingCall
from roost.app.extensions.fields import items_of, matches_globs
from roost.app.extensions.skills import discovery
from roost.app.extensions.skills.listing import kept_after_compaction, listing, use_counts
from roost.app.permissions.effects import Harmless, Uses
from roost.app.protocol.dialogs import Body, Table
from roost.app.protocol.records import Reminded
from roost.app.protocol.topics.extensions import SkillMatched, SkillsListed
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.result import Result
from roost.app.tools.workspace import Workspace

# One per cent of the context, at four characters a token.
_CHARACTERS_PER_TOKEN_OF_CONTEXT = 0.04


class Skill(Tool, frozen=True):
    """Load one of the listed skills. If one fits the task, load it before anything else."""

    # Its commands and its subagent do, so an interrupt or an upgrade need not wait for it.
    outlives_worker: ClassVar[bool] = True

    skill: str
    args: str = ""

    def subject(self, workspace: Workspace) -> str:
        return f"{self.skill} {self.args}".strip()

    def effect(self, workspace: Workspace) -> Uses | Harmless:
        fields = workspace.feature(Skills).for_model(self.skill).fields
        return (Uses if fields.allowed_tools or fields.hooks else Harmless)(self.subject(workspace))

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[Body, ...]]:
        skill = workspace.feature(Skills).for_model(self.skill)
        rows = {
            "File": str(skill.path),
            "Arguments": self.args,
            "Runs unasked": ", ".join(items_of(skill.fields.allowed_tools)),
            "Adds hooks for": ", ".join(skill.fields.hooks),
        }
        return f"Use the skill {skill.name}?", (Table("", tuple(r for r in rows.items() if r[1])),)

    async def run(self, call: Invocation) -> Result:
        skills = call.workspace.feature(Skills)
        return await skills.load(skills.for_model(self.skill), self.args, call.id)

    async def rejoin(self, call: Invocation) -> Result | None:
        return await rejoin_subagent(call)


class SkillOffer(Feature):
    def tools(self) -> list[type[Tool]]:
        return [Skill]

    def offers(self, tool: str) -> bool:
        return tool != "Skill" or not self.session.launch.flags.disable_slash_commands

    async def briefing(self) -> list[str]:
        history = self._history
        lost = {name: t for name, t in history.invoked.items() if name not in history.in_context}
        kept = kept_after_compaction(lost)
        earlier = [f"Earlier you loaded the skill {name}:\n\n{text}" for name, text in kept.items()]
        if not (skills := self._listable()):
            return earlier
        self.session.record(SkillsListed([skill.name for skill in skills]))
        return [f"Skills for the Skill tool:\n{self._listing(skills)}", *earlier]

    async def before_request(self) -> None:
        if not self.session.context.prefix:
            return
        skills, listed = self._listable(), set(self._history.listed)
        if (names := {skill.name for skill in skills}) != listed:
            self.session.record(SkillsListed(sorted(names)))
        if new := [skill for skill in skills if skill.name not in listed]:
            self.session.record(Reminded(f"More skills for the Skill tool:\n{self._listing(new)}"))
        if gone := sorted(listed - names):
            self.session.record(Reminded(f"These skills are gone: {', '.join(gone)}."))

    async def before_approval(self, call: PendingCall, tool: Tool) -> Tool:
        if isinstance(tool, Skill):
            await self._catalogue.refresh()
        return tool

    async def after_call(self, call: PendingCall, tool: Tool, result: Result) -> Result:
        root = self.session.world.root
        if result.seen and is_within(file := Path(result.seen.path), root):
            await self._catalogue.touch(file)
            self._match(file, root)
        return result

    def _match(self, file: Path, root: Path) -> None:
        for skill in self._catalogue.shelves.skills.items.values():
            if skill.fields.paths and skill.name not in self._history.matched:
                try:
                    if matches_globs(skill.fields.paths, str(file.relative_to(root))):
                        self.session.record(SkillMatched(skill.name))
                except ValueError as error:
                    self.session.live.advise(f"{skill.path}: {error}.")

    @property
    def _catalogue(self) -> Catalogue:
        return self.session.world.feature(Catalogue)

    @property
    def _history(self) -> SkillHistory:
        return self.session.history.fold(SkillHistory)

    def _listable(self) -> list[discovery.Skill]:
        world = self.session.world
        if not world.is_offered("Skill"):
            return []
        return [
            skill
            for skill in self._catalogue.shelves.skills.items.values()
            if skill.is_for_model(world.settings.values)
            and world.feature(Skills).is_enabled(skill)
            and (not skill.fields.paths or skill.name in self._history.matched)
        ]

    def _listing(self, skills: list[discovery.Skill]) -> str:
        world = self.session.world
        usual = int(world.model.context_window * _CHARACTERS_PER_TOKEN_OF_CONTEXT)
        room = number(world.settings.env, "SLASH_COMMAND_TOOL_CHAR_BUDGET", usual)
        return listing(skills, world.settings.values, use_counts(world.paths), room)
