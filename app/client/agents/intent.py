"""What a line typed under the list asks for."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from roost.app.client.agents.places import Place
from roost.app.client.commands.entering import COMMAND_LINE
from roost.app.config.errors import RoostError
from roost.app.protocol.topics.attempts import models_in

_SHORTEST_TASK = 4
_MENTION = re.compile(r"(?<!\S)@(\S+)(?: |$)", re.MULTILINE)
_ATTEMPTS = re.compile(r"(?:/|--)attempts[ =]+(\S+)\s*(.*)", re.DOTALL)


class Names(NamedTuple):
    """What the input can refer to. Agents and skills map to their descriptions."""

    agents: Mapping[str, str] = {}
    skills: Mapping[str, str] = {}
    places: Mapping[str, Place] = {}


class Task(NamedTuple):
    prompt: str
    agent: str | None = None
    directory: str | None = None
    host: str = ""


class ShellJob(NamedTuple):
    command: str


class BuiltIn(NamedTuple):
    name: str
    argument: str


def attempts_in(text: str) -> tuple[tuple[str, ...], str]:
    """A model for each attempt that the text asks for, and the rest of it."""
    if not (asked := _ATTEMPTS.fullmatch(text)):
        return (), text
    if asked[2].startswith("!"):
        raise RoostError("Attempts are for a task, not a shell command.")
    return models_in(asked[1]), asked[2]


def intent_of(text: str, names: Names, built_ins: Collection[str]) -> Task | ShellJob | BuiltIn:
    if text.startswith("!"):
        if not text[1:].strip():
            raise RoostError("Give a command after the !.")
        return ShellJob(text[1:].strip())
    if command := COMMAND_LINE.fullmatch(text.rstrip()):
        if command[1] in built_ins:
            return BuiltIn(command[1], command[2] or "")
        if command[1][1:] not in names.skills:
            raise RoostError(
                f"Unknown command {command[1]}. To send it as text, start with a space."
            )
    task = _task(text, names)
    if len(task.prompt.strip()) < _SHORTEST_TASK and not command:
        raise RoostError("Too short. Describe the task in a few words.")
    return task


def _task(text: str, names: Names) -> Task:
    chosen: dict[str, str] = {}

    def take(mention: re.Match[str]) -> str:
        name = mention[1]
        kind = "agent" if name in names.agents else "place" if name in names.places else ""
        if not kind or kind in chosen:
            return mention[0]  # Such as a file.
        chosen[kind] = name
        return ""

    prompt = _MENTION.sub(take, text).rstrip()
    first, _, rest = prompt.partition(" ")
    if "agent" not in chosen and first in names.agents and rest.strip():
        chosen["agent"], prompt = first, rest
    if place := names.places.get(chosen.get("place", "")):
        return Task(prompt, chosen.get("agent"), place.path, place.host)
    return Task(prompt, chosen.get("agent"))
