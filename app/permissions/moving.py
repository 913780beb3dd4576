"""`Cd` rules, which say where `/cd` may take a session."""

from pathlib import Path

from roost.app.permissions.rulebook import Rulebook
from roost.app.permissions.rules import Rule


def objection_to_move(rules: Rulebook, target: Path, root: Path, home: Path) -> str | None:
    """Any allow rule makes an allowlist."""
    own = [rule for rule in rules.rules if rule.tool == "Cd"]
    for rule in own:
        if rule.behavior == "deny" and _covers(rule, target, root, home):
            return f"A Cd rule in {rule.source} forbids moving to {target}."
    allowing = [rule for rule in own if rule.behavior == "allow"]
    if allowing and not any(_covers(rule, target, root, home) for rule in allowing):
        return f"No Cd rule allows moving to {target}."
    return None


def _covers(rule: Rule, target: Path, root: Path, home: Path) -> bool:
    """Unlike a file rule, it must match the whole path. `target` has no links left in it."""
    from wcmatch import glob

    if not rule.specifier:
        return True
    anchors = {"//": Path("/"), "~/": home, "**/": Path("/**"), "/": rule.anchor or root, "": root}
    start = next(start for start in anchors if rule.specifier.startswith(start))
    pattern = str((anchors[start] / rule.specifier.removeprefix(start)).resolve())
    patterns = [pattern, pattern.removesuffix("/**")]
    return glob.globmatch(target, patterns, flags=glob.GLOBSTAR | glob.DOTGLOB)
