"""Loading a skill: running its commands, and then putting it in the context or in a subagent."""

import asyncio
from functools import partial
from uuid import uuid4

from roost.app.engine.features.skills.history import SkillHistory
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.extensions.fields import items_of
from roost.app.extensions.skills.discovery import Skill
from roost.app.extensions.skills.listing import count_use
from roost.app.extensions.skills.rendering import Placeholders, render
from roost.app.extensions.sources import UNTRUSTED
from roost.app.permissions.assembly import rules_of, with_rules
from roost.app.permissions.rules import Rule
from roost.app.protocol.records import Reminded
from roost.app.protocol.topics.extensions import SkillInvoked
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.bash import Bash
from roost.app.tools.errors import ToolError


async def prepare(session: Session, skill: Skill, arguments: str) -> SkillInvoked:
    variables = {
        "CLAUDE_SESSION_ID": session.main.id,
        "CLAUDE_EFFORT": session.configured.effort or "",
        "CLAUDE_PROJECT_DIR": session.main.launch.directory,
    }
    fill = Placeholders(skill, "", variables).fill_variables
    allowed, denied = (
        tuple(map(fill, items_of(rules)))
        for rules in (skill.fields.allowed_tools, skill.fields.disallowed_tools)
    )
    text = await render(skill, arguments, variables, partial(_run, session, skill, allowed))
    await asyncio.to_thread(count_use, session.world.paths, skill.name)
    return SkillInvoked(skill.name, text, allowed, denied)


def put_in_context(session: Session, invoked: SkillInvoked) -> None:
    history, name = session.history.fold(SkillHistory), invoked.name
    is_there = name in history.in_context and history.invoked[name] == invoked.text
    session.record(invoked)
    if is_there:
        session.record(Reminded(f"The skill {name} is already loaded above. Follow it again."))
    else:
        session.record(Reminded(f"Follow the skill {name}:\n\n{invoked.text}"))


async def _run(session: Session, skill: Skill, allowed: tuple[str, ...], command: str) -> str:
    world = session.world
    if world.settings.values.disable_skill_shell_execution and skill.source.kind != "managed":
        return "[not run: commands in skills are turned off]"

    def refusal(cause: str) -> ToolError:
        return ToolError(f"The skill {skill.name} ({skill.path}) stopped at `{command}`: {cause}")

    if not skill.source.is_trusted:
        raise refusal(f"{UNTRUSTED}.")
    if skill.fields.shell != "bash" or not world.is_offered("Bash"):
        raise refusal(f"this session cannot run {skill.fields.shell}.")
    session.live.doing(f"Preparing the skill {skill.name}")
    try:
        return await _through_bash(session, command, rules_of("allow", allowed, skill.name))
    except ToolError as error:
        raise refusal(str(error)) from None


async def _through_bash(session: Session, command: str, lent: list[Rule]) -> str:
    """Hooks, isolation and the sandbox treat it as any command, but nobody is asked."""
    world, call = session.world, PendingCall(uuid4().hex, "Bash", {"command": command})
    tool: Tool = Bash(command)
    for feature in session.features:
        tool = await feature.before_approval(call, tool)
    policy = with_rules(world.policy, lent, world.settings.values)
    verdict = policy.decide(call.tool, tool.effect(world), call.input, call.ruling)
    if verdict.behavior != "allow":
        advice = " List it in the skill's allowed-tools." if verdict.behavior != "deny" else ""
        raise ToolError(f"{verdict.reason}{advice}")
    for feature in session.features:
        await feature.before_call(call, tool)
    result = await tool.run(Invocation(call.id, world, lambda tail: None))
    for feature in session.features:
        result = await feature.after_call(call, tool, result)
    if result.failed:
        raise ToolError(result.text)
    return result.text
