"""Rules such as `Edit` and `Bash(npm test *)`."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase

from roost.app.config.schema import Behavior
from roost.app.config.settings import RuleText
from roost.app.permissions.shell import Command

_RULE = re.compile(r"([\w*.-]+)(?:\((.*)\))?", re.DOTALL)
# A rule named for one tool also speaks for others that could do the same thing.
_ALSO_GOVERNS = {"Read": ("Grep", "Glob"), "Edit": ("Write",)}
# These run whatever follows them, so no wildcard can vouch for them.
_EXACT_ONLY = {"watch", "setsid", "ionice", "flock"}
_FIND_ACTIONS = {"-exec", "-execdir", "-ok", "-okdir", "-delete", "-fprint", "-fprintf", "-fls"}
# Programs whose second word says what they do. For others, a saved rule is the exact command.
_HAS_SUBCOMMANDS = {
    *("git", "gh", "npm", "pnpm", "yarn", "cargo", "go", "make", "just", "uv", "poetry", "pip"),
    *("ruff", "docker", "dotnet", "mvn", "gradle", "bundle", "mix"),
}
# Some arguments make these run anything, or do what cannot be undone.
_RISKY_SUBCOMMANDS = {
    *("run", "exec", "x", "dlx", "tool", "config", "api", "publish", "rm"),
    *("push", "reset", "clean", "checkout", "restore", "rebase", "branch", "stash"),
}
_SAFE_WITH_ANY_ARGUMENTS = {
    "pytest",
    "mypy",
    "tsc",
    "eslint",
    "jest",
    "vitest",
    "ls",
    "wc",
    "echo",
    "pwd",
}


@dataclass(frozen=True)
class Rule:
    behavior: Behavior
    tool: str
    specifier: str | None
    source: str

    def governs(self, tool: str) -> bool:
        if (
            self.behavior == "deny"
            and self.tool == "Read"
            and self.specifier
            and tool in ("Edit", "Write")
        ):
            return True
        return fnmatchcase(tool, self.tool) or tool in _ALSO_GOVERNS.get(self.tool, ())

    def matches(self, command: Command) -> bool:
        pattern, text = self.specifier or "", str(command)
        if pattern == text:
            return True
        if command.program in _EXACT_ONLY or (
            command.program == "find"
            and any(v is None or v in _FIND_ACTIONS for v in command.values)
        ):
            return False
        patterns = (
            [pattern[:-2], f"{pattern[:-2]} *"] if pattern.endswith((" *", ":*")) else [pattern]
        )
        return any(fnmatchcase(text, re.sub(r"([\[?])", r"[\1]", p)) for p in patterns)

    def __str__(self) -> str:
        text = f"{self.tool}({self.specifier})" if self.specifier else self.tool
        return f"the {self.behavior} rule {text} from {self.source}"


def parse_rules(texts: Iterable[RuleText]) -> tuple[list[Rule], list[str]]:
    """The usable rules, and a warning for each of the others."""
    rules, warnings = [], []
    for behavior, text, source in texts:
        match = _RULE.fullmatch(text.strip())
        if not match:
            warnings.append(f"{source}: skipped the rule {text!r}. Write Tool or Tool(specifier).")
        elif behavior == "allow" and "*" in match[1] and not match[1].startswith("mcp__"):
            warnings.append(f"{source}: skipped the rule {text!r}. An allow rule names one tool.")
        else:
            rules.append(
                Rule(behavior, match[1], None if match[2] in ("*", "") else match[2], source)
            )
    return rules, warnings


def misspellings(rules: Iterable[Rule], tools: Collection[str]) -> Iterator[str]:
    """A mistyped deny rule would otherwise let everything through without a word."""
    by_lower = {tool.lower(): tool for tool in tools}
    for rule in rules:
        if rule.tool not in tools and "*" not in rule.tool:
            for close in get_close_matches(rule.tool.lower(), by_lower, 1, 0.75):
                yield f"No tool is named in {rule}. Did you mean {by_lower[close]}?"


def rule_for(command: Command) -> str | None:
    """The rule to save so that this command, and ones like it, stop asking."""
    program, second = command.words[0], "".join(command.words[1:2])
    if program in _SAFE_WITH_ANY_ARGUMENTS:
        return f"Bash({program} *)"
    if (
        program in _HAS_SUBCOMMANDS
        and re.fullmatch(r"[a-z][\w:-]*", second)
        and second not in _RISKY_SUBCOMMANDS
    ):
        return f"Bash({program} {second} *)"
    # In a rule, a star would be a wildcard and grant more than the user saw.
    return None if "*" in str(command) else f"Bash({command})"
