"""Acting on `/name` in a prompt, and on what a loaded skill changes."""

import os

import msgspec

from roost.app.config.errors import RoostError
from roost.app.config.launch import Effort
from roost.app.engine.feature import Feature, StopTurn
from roost.app.engine.features.catalogue import Catalogue
from roost.app.engine.features.hooks.expansion import allow_expansion
from roost.app.engine.features.skills.history import COMMAND, SkillHistory
from roost.app.engine.features.skills.loading import prepare, put_in_context
from roost.app.engine.features.subagents.assignment import Assignment
from roost.app.engine.features.subagents.feature import Subagents
from roost.app.extensions.agents import GENERAL
from roost.app.extensions.fields import items_of
from roost.app.extensions.skills.discovery import Skill
from roost.app.permissions.assembly import rules_of, with_places, with_rules
from roost.app.permissions.policy import Policy
from roost.app.protocol import records as r
from roost.app.protocol.text import did_you_mean
from roost.app.protocol.topics import extensions as x
from roost.app.protocol.topics import mcp
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result

_MOST_STACKED = 6


class Skills(Feature):
    @property
    def all(self) -> dict[str, Skill]:
        return self.session.world.feature(Catalogue).shelves.skills.items

    @property
    def _history(self) -> SkillHistory:
        return self.session.history.fold(SkillHistory)

    def for_model(self, name: str) -> Skill:
        if not (skill := self.all.get(name.removeprefix("/"))):
            raise ToolError(f"There is no skill {name}.{did_you_mean(name, self.all, '/')}")
        if not skill.is_for_model(self.session.world.settings.values):
            raise ToolError(f"Only the user can start the skill {name}. Do not imitate it.")
        if not self.is_enabled(skill):
            raise ToolError(f"The skill {name} is not enabled in this session.")
        return skill

    def is_enabled(self, skill: Skill) -> bool:
        chosen = self.session.launch.flags.skills
        return chosen is None or skill.name in chosen or bool(self.session.parent)

    def _typed(self, prompt: str) -> tuple[list[Skill], str]:
        """The skills that a prompt starts with, and their arguments."""
        skills: list[Skill] = []
        while len(skills) < _MOST_STACKED and (match := COMMAND.match(prompt)):
            skill = self.all.get(match[1])
            if not (skill and skill.is_for_user(self.session.world.settings.values)):
                break
            if skills and "fork" in (skill.fields.context, skills[0].fields.context):
                break
            skills.append(skill)
            prompt = prompt[match.end() :]
        return skills, prompt.strip()

    async def before_expansion(self, text: str) -> None:
        if self.session.launch.flags.disable_slash_commands or not (match := COMMAND.match(text)):
            return
        skills, arguments = self._typed(text)
        # "/tmp is full" is a prompt.
        if not (skills or mcp.COMMAND.match(text) or os.path.lexists(f"/{match[1]}")):
            raise RoostError(self._why_not(match[1]))
        for skill in skills:
            await allow_expansion(
                self.session, "slash_command", skill.name, arguments, skill.source.kind, text
            )

    def _why_not(self, name: str) -> str:
        if not (skill := self.all.get(name)):
            advice = did_you_mean(name, self.all, "/") or " /help lists them."
            advice += "" if self.session.launch.interactive else " Some commands need a screen."
            return f"Unknown command /{name}.{advice} To send this as text, start with a space."
        if skill.fields.user_invocable:
            return f"/{name} is turned off by skillOverrides. /skills can turn it on."
        return f"/{name} is for the model alone: {skill.path} sets user-invocable to false."

    async def before_request(self) -> None:
        if not self.session.parent:
            while self._history.unexpanded:
                await self._expand(self._history.unexpanded[0])
        elif self.session.agent and not self.session.context.has_past:
            await self._preload(items_of(self.session.agent.fields.skills))

    async def _expand(self, prompt: str) -> None:
        session, (skills, arguments) = self.session, self._typed(prompt)
        # First, so that a crash cannot run the skill's commands twice.
        session.record(x.PromptExpanded())
        try:
            results = [await self.load(skill, arguments) for skill in skills]
        except ToolError:
            session.record(r.Reminded("That command failed to load. Do not act on it."))
            raise
        if skills and skills[0].fields.context == "fork":
            session.record(r.Reminded(f"A subagent was given that command. {results[0].text}"))
            if results[0].response.get("status") == "async_launched":
                raise StopTurn(r.TurnEnded("done"))

    async def _preload(self, names: list[str]) -> None:
        for name in (name for name in names if name not in self._history.invoked):
            try:
                put_in_context(self.session, await prepare(self.session, self.for_model(name), ""))
            except ToolError as error:
                self.session.main.live.advise(f"An agent starts without a skill. {error}")

    async def load(self, skill: Skill, arguments: str, call: str | None = None) -> Result:
        invoked = await prepare(self.session, skill, arguments)
        fields = skill.fields
        model = None if fields.model == "inherit" else fields.model
        if fields.context == "fork":
            assignment = Assignment(
                self.session.world.feature(Catalogue).agent_named(fields.agent or GENERAL),
                f"/{skill.name} {arguments}".strip(),
                invoked.text,
                call=call,
                model=model,
                effort=fields.effort,
                # In print mode, the answer is what the user is waiting for.
                in_background=fields.background and self.session.launch.interactive,
                skill=invoked,
            )
            return await self.session.world.feature(Subagents).delegate(assignment)
        put_in_context(self.session, invoked)
        if model or fields.effort:
            before = self._model_and_effort()
            self.session.configure(model, fields.effort)
            self.session.record(x.ModelBorrowed(before, self._model_and_effort()))
        return Result("Loaded. Its instructions follow.", "loaded")

    def _model_and_effort(self) -> tuple[str, Effort | None]:
        return self.session.configured.model, self.session.configured.effort

    def recorded(self, record: r.Record) -> None:
        if not isinstance(record, r.TurnEnded) or not (loans := self._history.borrowed_last_turn):
            return
        # If the user has changed either since, that choice stands.
        if loans[-1].during == self._model_and_effort():
            model, effort = loans[0].before
            restored = msgspec.structs.replace(self.session.configured, model=model, effort=effort)
            self.session.record(restored, even_if_unsaved=True)

    def shape_policy(self, policy: Policy) -> Policy:
        for invoked in self._history.in_force:
            origin = f"the skill {invoked.name}"
            lent = rules_of("allow", invoked.allowed, origin)
            lent += rules_of("deny", invoked.denied, origin)
            policy = with_rules(policy, lent, self.session.world.settings.values)
        loaded = filter(None, map(self.all.get, self._history.invoked))
        folders = (skill.path.parent.resolve() for skill in loaded if _has_own_folder(skill))
        return with_places(policy, readable=folders)


def _has_own_folder(skill: Skill) -> bool:
    return skill.path.name == "SKILL.md" and skill.source.is_trusted
