"""Turning a skill's body and arguments into the text that the model reads."""

import re
import shlex
from collections.abc import Awaitable, Callable, Mapping

from roost.app.extensions.fields import items_of
from roost.app.extensions.skills.discovery import Skill
from roost.app.extensions.sources import refuse_options_in

_COMMAND = re.compile(
    r"^[ \t]*```![ \t]*\n(?P<block>.*?)\n[ \t]*```|(?<!\S)!`(?P<line>[^`\n]+)`",
    re.DOTALL | re.MULTILINE,
)
_PLACEHOLDER = re.compile(
    r"(?P<escape>\\)?\$(?:ARGUMENTS\[(?P<index>\d{1,9})\]|(?P<digits>\d{1,9})(?!\w)"
    r"|\{(?P<variable>[\w.]+)\}|(?P<name>[A-Za-z_]\w*))"
)


class Placeholders:
    def __init__(self, skill: Skill, arguments: str, variables: Mapping[str, str]) -> None:
        try:
            self._words = shlex.split(arguments)
        except ValueError:
            self._words = arguments.split()  # As in "don't".
        names = items_of(skill.fields.arguments)
        self._named = dict(zip(names, [*self._words, *[""] * len(names)], strict=False))
        self._named["ARGUMENTS"] = arguments
        self._variables = {
            **variables,
            **dict(skill.source.placeholders),
            "CLAUDE_SKILL_DIR": str(skill.path.parent),
        }
        self.took_arguments = False

    def fill(self, text: str) -> str:
        return _PLACEHOLDER.sub(self._value, text)

    def fill_variables(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda m: self._value(m) if m["variable"] else m[0], text)

    def _value(self, match: re.Match[str]) -> str:
        if match["variable"]:
            value = self._variables.get(match["variable"])
            return match[0] if value is None else (match["escape"] or "") + value
        if match["name"] and match["name"] not in self._named:
            return match[0]
        if match["escape"]:
            return match[0][1:]
        if match["name"]:
            self.took_arguments = True
            return self._named[match["name"]]
        if (index := int(match["index"] or match["digits"])) >= len(self._words):
            return match[0]
        self.took_arguments = True
        return self._words[index]


async def render(
    skill: Skill,
    arguments: str,
    variables: Mapping[str, str],
    run: Callable[[str], Awaitable[str]],
) -> str:
    """One pass, so neither an argument nor a command's output can add a command."""
    placeholders, pieces, position = Placeholders(skill, arguments, variables), [], 0
    for match in _COMMAND.finditer(skill.body):
        pieces.append(placeholders.fill(skill.body[position : match.start()]))
        refuse_options_in(command := match["line"] or match["block"], f"The skill {skill.name}")
        pieces.append(await run(placeholders.fill(command)))
        position = match.end()
    pieces.append(placeholders.fill(skill.body[position:]))
    if arguments and not placeholders.took_arguments:
        pieces.append(f"\n\nARGUMENTS: {arguments}")
    if skill.path.name == "SKILL.md" and skill.source.kind != "bundled":
        pieces.insert(0, f"This skill's files are in {skill.path.parent}\n\n")
    return "".join(pieces)
