"""Comparing one command with `Bash(…)` rules, and the rule to offer for it."""

import re
from collections.abc import Iterator
from itertools import takewhile

from roost.app.permissions.findings import Finding, Need
from roost.app.permissions.folding import folded
from roost.app.permissions.rulebook import RESTRICTING, Rulebook
from roost.app.permissions.rules import Rule
from roost.app.permissions.shell import Command
from roost.app.permissions.shell.usage import FIND_ACTIONS

# These run whatever follows them, so no wildcard can vouch for them.
_EXACT_ONLY = {"watch", "setsid", "ionice", "flock"}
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
# File commands are here because their paths are checked whatever the rule.
_SAFE_WITH_ANY_ARGUMENTS = {"pytest", "mypy", "tsc", "eslint", "jest", "vitest", "mkdir", "touch"}
_CHECKER_AS_MODULE = re.compile(r"python[\d.]* -m (pytest|mypy)")
_RUNS_ANYTHING = re.compile(
    r"(\S*/)?((python|node|deno|bun|ruby|perl|php|lua|tsx|(ba|z|da|k|fi)?sh)[\d.]*"
    r"|eval|exec|env|xargs|sudo|ssh|npx|bunx|uvx|pipx"
    r"|(npm|pnpm|yarn|bun|uv|poetry|bundle|cargo|go)( (run|exec|x|dlx))?)?( -\w+)?[ :]?"
)


def restrictions_on(command: Command, rules: Rulebook) -> Iterator[Finding]:
    """Deny and ask rules see the command as written, and also without its quotes and its path."""
    if not command.words:
        return
    program = command.program or command.words[0].spelling
    arguments = [word.spelling for word in command.words[1:] if word.text]
    # macOS runs `rm` for `RM`.
    plain = (" ".join((name, *arguments)) for name in (program, folded(program)))
    for text in {str(command), str(command._replace(assignments=())), *plain}:
        yield from (Finding.by(r) for r in rules.for_command(text) if r.behavior != "allow")
    known = [word.spelling for word in takewhile(lambda w: not w.is_dynamic, command.words)]
    if command.words[0].value is None:
        yield from doubt_from(rules)
    elif len(known) < len(command.words):
        start = " ".join((program, *known[1:], ""))
        yield from (_might_match(r) for r in rules.continuing(start) if r.behavior != "allow")


def doubt_from(rules: Rulebook) -> Iterator[Finding]:
    """For a command that could be anything."""
    for behavior in RESTRICTING:
        yield from map(_might_match, rules.scoped(behavior, "Bash")[:1])


def allowance_for(command: Command, core: Command, rules: Rulebook) -> Rule | None:
    """An exact rule if there is one. `core` is the command without harmless wrappers."""
    with_variables = core._replace(assignments=command.assignments)
    found = [
        (form, rule)
        for form in dict.fromkeys((command, core, with_variables))
        for rule in rules.for_command(str(form))
        if rule.behavior == "allow"
    ]
    if exact := next((rule for _, rule in found if "*" not in (rule.specifier or "")), None):
        return exact
    if not core.program or core.program in _EXACT_ONLY:
        return None
    if core.program == "find" and any(v is None or v in FIND_ACTIONS for v in core.values):
        return None
    for form, rule in found:
        # A wildcard must not stand for a variable that changes what the command does.
        if form.words == core.words and (rule.specifier or "").startswith(
            " ".join(form.assignments)
        ):
            return rule
    return None


def rule_to_save(core: Command, *, exact: bool) -> str | None:
    """The rule that would stop this command, and unless `exact` ones like it, from asking."""
    program, second, *_ = (*(word.text for word in core.words[:2]), "", "")
    if not (exact or core.assignments):
        if program in _SAFE_WITH_ANY_ARGUMENTS:
            return f"Bash({program} *)"
        if _CHECKER_AS_MODULE.fullmatch(start := " ".join(w.spelling for w in core.words[:3])):
            return f"Bash({start} *)"
        if (
            program in _HAS_SUBCOMMANDS
            and re.fullmatch(r"[a-z][\w:-]*", second)
            and second not in _RISKY_SUBCOMMANDS
        ):
            return f"Bash({program} {second} *)"
    # A star would be a wildcard, and a variable could be anything: more than the user saw.
    text = str(core)
    if re.search(r"[*\n]|^command\s*:|\s$", text) or any(word.is_dynamic for word in core.words):
        return None
    return f"Bash({text})"


def is_broad(rule: Rule) -> bool:
    """Whether an allow rule lets any code run, and so would leave auto mode nothing to judge."""
    if rule.tool in ("Agent", "Monitor"):
        return True
    head, star, _ = (rule.specifier or "*").partition("*")
    return rule.tool == "Bash" and bool(star and _RUNS_ANYTHING.fullmatch(head))


def _might_match(rule: Rule) -> Finding:
    return Finding(Need.PERSON, f"Roost cannot tell whether it falls under {rule}.")
