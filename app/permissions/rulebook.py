"""A session's rules, arranged so that a call is compared with few of them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from roost.app.config.schema import Behavior
from roost.app.permissions.patterns import PathPattern, matches_wildcard, path_patterns
from roost.app.permissions.rules import Rule

RESTRICTING: tuple[Behavior, ...] = ("deny", "ask")
_FIRST_WORD = re.compile(r"([^\s*]+?)(?:\s|:\*$|$)")


class Rulebook:
    def __init__(self, rules: Iterable[Rule], root: Path, home: Path) -> None:
        self.rules = tuple(rules)
        self._root, self._home = root, home
        self._by_tool: dict[tuple[Behavior, str], tuple[Rule | None, list[Rule]]] = {}
        self._paths: dict[tuple[Behavior, str], list[tuple[PathPattern, Rule]]] = {}
        self._commands: dict[tuple[Behavior, str], list[Rule]] = {}
        self._parameters: dict[str, list[tuple[str, Rule]]] = {}
        self.compound: list[Rule] = []
        """Command rules with an operator in them, which only a whole script can match."""
        for rule in self.rules:
            if rule.behavior != "allow" and (parameter := rule.parameter):
                self._parameters.setdefault(parameter[0], []).append((parameter[1], rule))
            if rule.specifier and (rule.names("Bash") or rule.tool == "Monitor"):
                first = _FIRST_WORD.match(rule.specifier)
                self._commands.setdefault((rule.behavior, first[1] if first else ""), []).append(
                    rule
                )
                self.compound += [rule] * any(sign in rule.specifier for sign in "|&;<>\n")

    def whole(self, behavior: Behavior, tool: str) -> Rule | None:
        """The rule for every call of a tool."""
        return self._for(behavior, tool)[0]

    def scoped(self, behavior: Behavior, tool: str) -> list[Rule]:
        return self._for(behavior, tool)[1]

    def for_program(self, behavior: Behavior, first_word: str) -> list[Rule]:
        """The command rules that could match a command that starts with this word."""
        open_ended = self._commands.get((behavior, ""), [])
        return self._commands.get((behavior, first_word), []) + open_ended

    def for_path(self, behavior: Behavior, tool: str, path: str) -> Rule | None:
        if (key := (behavior, tool)) not in self._paths:
            self._paths[key] = [
                (pattern, rule)
                for rule in self.scoped(behavior, tool)
                for pattern in path_patterns(
                    rule.specifier or "",
                    root=self._root,
                    anchor=rule.anchor or self._root,
                    home=self._home,
                    restricts=behavior != "allow",
                )
            ]
        seen = path if behavior == "allow" else path.lower()
        for pattern, rule in self._paths[key]:
            if pattern.clue in seen and pattern.matches(seen):
                return rule
        return None

    def for_parameters(self, tool: str, arguments: Mapping[str, Any]) -> Iterator[Rule]:
        for name, value in arguments.items():
            if isinstance(value, (str, int, float)):
                for pattern, rule in self._parameters.get(name, ()):
                    text = value if isinstance(value, str) else json.dumps(value)
                    if rule.names(tool) and matches_wildcard(pattern, text):
                        yield rule

    def _for(self, behavior: Behavior, tool: str) -> tuple[Rule | None, list[Rule]]:
        if (key := (behavior, tool)) not in self._by_tool:
            rules = [r for r in self.rules if r.behavior == behavior and r.governs(tool)]
            whole = next((rule for rule in rules if not rule.specifier), None)
            self._by_tool[key] = whole, [rule for rule in rules if rule.specifier]
        return self._by_tool[key]
