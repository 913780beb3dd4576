"""Rules such as `Edit`, `Read(.env)` and `Bash(npm test *)`, and what is wrong with bad ones."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from roost.app.config.schema import Behavior
from roost.app.config.settings import RuleText
from roost.app.permissions.patterns import matches_wildcard

_RULE = re.compile(r"([\w*.-]+)(?:\((.*)\))?", re.DOTALL)
_PARAMETER = re.compile(r"\s*([A-Za-z_][\w-]*)\s*:\s*(.*?)\s*", re.DOTALL)
_ONE_SERVER = re.compile(r"mcp__[^*]+?__.*")
_FORMER_NAMES = {"Task": "Agent", "KillShell": "TaskStop", "BashOutput": "TaskOutput"}
# A rule named for one tool also speaks for others that could do the same thing.
_GOVERNED_BY = {
    **dict.fromkeys(("Grep", "Glob", "LSP"), "Read"),
    **dict.fromkeys(("Write", "NotebookEdit", "MultiEdit"), "Edit"),
    "Monitor": "Bash",
}
_MAIN_FIELDS = {
    "Bash": "command",
    "Monitor": "command",
    "WebFetch": "url",
    "NotebookEdit": "notebook_path",
    **dict.fromkeys(("Read", "Edit", "Write"), "file_path"),
    **dict.fromkeys(("Grep", "Glob"), "path"),
}
# Rules may name these although a session has no such tool, or has none yet.
_OPTIONAL_TOOLS = {*_GOVERNED_BY, *_MAIN_FIELDS, "Cd", "LS", "PowerShell", "TodoWrite"}
_OPTIONAL_TOOLS |= {"Agent", "Skill", "WebSearch", "AskUserQuestion", "ExitPlanMode"}


class Rule(NamedTuple):
    behavior: Behavior
    tool: str
    specifier: str | None
    source: str
    anchor: Path | None = None
    """What `/path` starts from, if not the project."""

    @property
    def text(self) -> str:
        return f"{self.tool}({self.specifier})" if self.specifier else self.tool

    @property
    def parameter(self) -> tuple[str, str] | None:
        """The name and value, if the specifier can be read as `name:value`."""
        match = _PARAMETER.fullmatch(self.specifier or "")
        return (match[1], match[2]) if match else None

    def names(self, tool: str) -> bool:
        is_server = self.tool.startswith("mcp__") and self.tool.count("__") == 1
        return matches_wildcard(self.tool, tool) or (
            is_server and tool.startswith(f"{self.tool}__")
        )

    def governs(self, tool: str) -> bool:
        return self.tool == _GOVERNED_BY.get(tool) or self.names(tool)

    def __str__(self) -> str:
        return f"the {self.behavior} rule {self.text} from {self.source}"


def parse_rules(texts: Iterable[RuleText]) -> tuple[list[Rule], list[str]]:
    """The usable rules, and a warning for each of the others."""
    parsed = [*map(_parse, texts)]
    return [r for r in parsed if isinstance(r, Rule)], [w for w in parsed if isinstance(w, str)]


@lru_cache(maxsize=4096)
def _parse(given: RuleText) -> Rule | str:
    problem: str | None = "Write Tool or Tool(specifier)."
    if match := _RULE.fullmatch(given.text.strip()):
        specifier = (match[2] or "").strip()
        tool = _FORMER_NAMES.get(match[1], match[1])
        scope = None if specifier in ("*", "") else specifier
        rule = Rule(given.behavior, tool, scope, given.source, given.anchor)
        if not (problem := _problem_with(rule)):
            return rule
    return f"{given.source}: skipped the rule {given.text!r}. {problem}"


def _problem_with(rule: Rule) -> str | None:
    tool, parameter = rule.tool, rule.parameter
    if rule.behavior == "allow" and "*" in tool and not _ONE_SERVER.fullmatch(tool):
        return "An allow rule names one tool, or the tools of one MCP server."
    if not rule.specifier:
        return None
    if "\0" in rule.specifier:
        return "No path or command holds a null character."
    if parameter and parameter[0] == _MAIN_FIELDS.get(tool):
        return f"Leave out {parameter[0] + ':'!r}."
    if tool == "WebFetch" and not (parameter and parameter[1]):
        return "Write WebFetch(domain:example.com)."
    if parameter and rule.behavior != "allow":
        return None
    if _GOVERNED_BY.get(tool) in ("Read", "Edit"):
        return f"Write {_GOVERNED_BY[tool]}({rule.specifier}), which covers {tool} too."
    if tool == "WebSearch" or tool.startswith("mcp__"):
        return f"{tool} takes no specifier here."
    return None


def doubts_about(rules: Sequence[Rule], tools: Collection[str] | None) -> Iterator[str]:
    """Rules that can have no effect. A mistyped deny would let everything through in silence."""
    known = {tool.lower(): tool for tool in (*_OPTIONAL_TOOLS, *(tools or ()))}
    stricter: dict[str, Rule] = {}
    for rule in sorted(rules, key=lambda rule: ("deny", "ask", "allow").index(rule.behavior)):
        name = rule.tool
        if known.get(name.lower()) != name and "*" not in name and not name.startswith("mcp__"):
            close = get_close_matches(name.lower(), known, 1, 0.75)
            if close or tools is not None:
                hint = "".join(f" Did you mean {known[tool]}?" for tool in close)
                yield f"No tool is named in {rule}.{hint}"
        above = stricter.get(name) or stricter.get(rule.text)
        # Overruling a saved rule for one run is what the flag is for.
        if above and above.behavior != rule.behavior and not above.source.startswith("--"):
            yield f"Nothing reaches {rule}, because {above} comes first."
        stricter.setdefault(rule.text, rule)
