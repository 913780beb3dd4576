"""Calls and their results in the shapes that hook scripts expect."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec

from roost.app.config.encoding import BOM, encoding_of
from roost.app.config.errors import RoostError
from roost.app.config.launch import Mode
from roost.app.engine.state import PendingCall
from roost.app.engine.world import World
from roost.app.extensions.documents import read_text
from roost.app.permissions import effects
from roost.app.permissions.findings import Need
from roost.app.permissions.rulebook import Rulebook
from roost.app.permissions.rules import Rule
from roost.app.protocol.permission_update import PermissionUpdate, RuleValue
from roost.app.protocol.records import Grant
from roost.app.tools.base import Tool
from roost.app.tools.result import Result

_PATH_FIELDS = ("file_path", "notebook_path")


def call_fields(world: World, call: PendingCall) -> dict[str, Any]:
    given = dict(call.input)
    for name in _PATH_FIELDS:
        if isinstance(path := given.get(name), str):
            given[name] = os.path.normpath(world.paths.expand(path, world.directory))
    if call.tool == "ExitPlanMode" and (plan := world.policy.places.plan_file):
        with suppress(RoostError):
            given |= {"plan": read_text(plan), "planFilePath": str(plan)}
    return {"tool_name": call.tool, "tool_input": given, "tool_use_id": call.id}


def falls_under(world: World, call: PendingCall, tool: Tool, condition: str) -> bool:
    """Whether a hook's `if` covers a call. In doubt it does, since the hook may be a guard."""
    value = RuleValue.of(condition.strip())
    rule = Rule("deny", value.tool_name, value.rule_content, "a hook")
    if not rule.governs(call.tool) or rule.specifier in (None, "*"):
        return rule.governs(call.tool)
    try:
        effect = tool.effect(world)
    except (RoostError, NotImplementedError):
        return True
    if isinstance(effect, effects.Runs) and not effect.script.is_parsed:
        return True
    if isinstance(effect, effects.Touches):
        rule = rule._replace(tool="Edit" if isinstance(effect, effects.Writes) else "Read")
    only_this = replace(world.policy, rules=Rulebook([rule], world.root, world.paths.home))
    return only_this.decide(call.tool, effect, call.input).need >= Need.CAUTION


def response_of(result: Result) -> dict[str, Any]:
    response = dict(result.response) or {"content": result.text}
    if result.diff:
        old = result.original
        text = None if old is None else old.decode(encoding_of(old)).removeprefix(BOM)
        response["originalFile"] = text
        response["structuredPatch"] = [
            {
                "oldStart": hunk.old_start,
                "oldLines": sum(line[0] != "+" for line in hunk.lines),
                "newStart": hunk.new_start,
                "newLines": sum(line[0] != "-" for line in hunk.lines),
                "lines": hunk.lines,
            }
            for hunk in result.diff.hunks
        ]
    return response


def text_of(response: Any) -> str:
    """What the model reads in place of a result that a hook has replaced."""
    match response:
        case str(text) | {"content": str(text)} | {"file": {"content": str(text)}}:
            pass
        case {"stdout": str(stdout)}:
            text = f"{stdout}\n{response.get('stderr') or ''}".strip()
        case _:
            text = json.dumps(response, ensure_ascii=False)
    return text or "(no output)"


def suggestions(offer: Grant | Mode | None) -> list[Any]:
    match offer:
        case str():
            update = PermissionUpdate("setMode", "session", mode=offer)
        case Grant(rules=rules) if rules:
            values = tuple(map(RuleValue.of, rules))
            update = PermissionUpdate("addRules", "localSettings", values, "allow")
        case Grant(read_in=str(folder)):
            values = (RuleValue("Read", f"/{folder}/**"),)
            update = PermissionUpdate("addRules", "session", values, "allow")
        case _:
            return []
    return [msgspec.to_builtins(update)]
