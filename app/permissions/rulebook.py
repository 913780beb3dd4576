"""A session's rules, arranged so that a call is compared with few of them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from roost.app.config.schema import Behavior
from roost.app.permissions.folding import folded
from roost.app.permissions.patterns import (
    PathPattern,
    matches_wildcard,
    matches_words,
    path_patterns,
)
from roost.app.permissions.rules import Rule

RESTRICTING: tuple[Behavior, ...] = ("deny", "ask")
_FIRST_WORD = re.compile(r"([^\s*]+?)(?:\s|:\*$|$)")


class _Index:
    """What follows from the rules alone, and so serves every session that has the same ones."""

    def __init__(self, rules: tuple[Rule, ...]) -> None:
        self.rules = rules
        self.commands: dict[str, list[tuple[str, str, Rule]]] = {}
        """Each rule's clue and pattern, by the first word that it needs."""
        self.parameters: dict[str, list[tuple[str, Rule]]] = {}
        self.compound: list[Rule] = []
        self._by_tool: dict[tuple[Behavior, str], tuple[Rule | None, list[Rule]]] = {}
        for rule in rules:
            if rule.behavior != "allow" and (parameter := rule.parameter):
                self.parameters.setdefault(parameter[0], []).append((parameter[1], rule))
            if rule.specifier and (rule.names("Bash") or rule.tool == "Monitor"):
                self._add_command_rule(rule.specifier, rule)

    def _add_command_rule(self, pattern: str, rule: Rule) -> None:
        if "'" not in pattern and '"' not in pattern and "\\" not in pattern:
            pattern = " ".join(pattern.split())
        clue = max(pattern.removesuffix(":*").removesuffix(" *").split("*"), key=len)
        first = _FIRST_WORD.match(pattern)
        self.commands.setdefault(first[1] if first else "", []).append((clue, pattern, rule))
        if any(sign in pattern for sign in "|&;<>\n"):
            self.compound.append(rule)

    def for_tool(self, behavior: Behavior, tool: str) -> tuple[Rule | None, list[Rule]]:
        if (key := (behavior, tool)) not in self._by_tool:
            rules = [r for r in self.rules if r.behavior == behavior and r.governs(tool)]
            whole = next((rule for rule in rules if not rule.specifier), None)
            self._by_tool[key] = whole, [rule for rule in rules if rule.specifier]
        return self._by_tool[key]


_index_of = lru_cache(maxsize=16)(_Index)


class Rulebook:
    def __init__(self, rules: Iterable[Rule], root: Path, home: Path) -> None:
        self._index = _index_of(tuple(rules))
        self.rules = self._index.rules
        self.compound = self._index.compound
        """Command rules with an operator in them, which only a whole script can match."""
        self._root, self._home = root, home
        self._paths: dict[tuple[Behavior, str], list[tuple[PathPattern, Rule]]] = {}
        self._extended: tuple[tuple[Rule, ...], Rulebook] | None = None

    def plus(self, rules: Iterable[Rule]) -> "Rulebook":
        """A skill or an agent adds the same rules each time that the policy is consulted."""
        more = tuple(rules)
        if not self._extended or self._extended[0] != more:
            self._extended = more, Rulebook(self.rules + more, self._root, self._home)
        return self._extended[1]

    def whole(self, behavior: Behavior, tool: str) -> Rule | None:
        """The rule for every call of a tool."""
        return self._index.for_tool(behavior, tool)[0]

    def scoped(self, behavior: Behavior, tool: str) -> list[Rule]:
        return self._index.for_tool(behavior, tool)[1]

    def for_command(self, text: str) -> list[Rule]:
        commands = self._index.commands
        candidates = commands.get(text.partition(" ")[0], []) + commands.get("", [])
        return [
            r for clue, pattern, r in candidates if clue in text and matches_words(pattern, text)
        ]

    def continuing(self, start: str) -> list[Rule]:
        """The command rules that spell out these words and more."""
        candidates = self._index.commands.get(start.partition(" ")[0], ())
        return [
            rule
            for _, pattern, rule in candidates
            if pattern.startswith(start) and pattern[len(start) :] != "*"
        ]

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
        folded_path = folded(path)
        for pattern, rule in self._paths[key]:
            if pattern.covers(path, folded_path):
                return rule
        return None

    def for_parameters(self, tool: str, arguments: Mapping[str, Any]) -> Iterator[Rule]:
        for name, value in arguments.items():
            if isinstance(value, (str, int, float)):
                for pattern, rule in self._index.parameters.get(name, ()):
                    text = value if isinstance(value, str) else json.dumps(value)
                    if rule.names(tool) and matches_wildcard(pattern, text):
                        yield rule
