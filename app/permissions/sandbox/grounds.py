"""Gathering the sandbox's paths from the settings, the rules and the session."""

import os
from collections.abc import Iterator
from pathlib import Path

from roost.app.config.project import checkout_of, main_checkout_of
from roost.app.config.runtime import Runtime
from roost.app.config.sandbox import Sandbox
from roost.app.config.schema import Behavior
from roost.app.permissions.patterns import PathPattern, path_patterns
from roost.app.permissions.policy import Policy
from roost.app.permissions.sandbox.access import Grounds
from roost.app.permissions.sandbox.bubblewrap import NEEDS_TO_READ

_SECRETS_IN_HOME = (".ssh", ".aws")
_EXTENSIONS = ("skills", "plugins", "commands", "agents")
_NOT_SEARCHED = {".git", "node_modules", ".venv"}


def grounds_for(policy: Policy, sandbox: Sandbox) -> Grounds:
    """Slow if a rule has a wildcard, because the files that it matches must be found."""
    places, files = policy.places, sandbox.filesystem
    paths, root = places.paths, places.root

    def given(names: list[str]) -> list[Path]:
        return [path for name in names for path in _expand(paths.expand(name, root))]

    grounds = Grounds(paths.home, hidden=[Runtime(paths).folder.resolve(), paths.credentials])
    grounds.hidden.append(paths.mcp_tokens)
    if files.disabled:
        grounds.own.append(Path("/"))
        grounds.read_only += (paths.roost, paths.claude.resolve())
        return grounds
    grounds.projects, grounds.own = [*places.working], [root]
    grounds.writable += (*given(files.allow_write), *_ruled(policy, "allow", "Edit"))
    grounds.read_only += (*given(files.deny_write), *_ruled(policy, "deny", "Edit"))
    grounds.read_only += (paths.roost, paths.claude.resolve())
    grounds.readable += (*given(files.allow_read), *NEEDS_TO_READ)
    grounds.readable += (paths.roost / name for name in _EXTENSIONS)
    grounds.hidden += given(files.deny_read + [each.path for each in sandbox.credentials.files])
    grounds.hidden += _ruled(policy, "deny", "Read")
    usual = [paths.home / name for name in _SECRETS_IN_HOME]
    usual += (paths.roost, paths.claude / ".credentials.json", paths.claude_state)
    grounds.hidden += {path.resolve() for path in usual} - set(grounds.readable)
    if (main := main_checkout_of(root)) and checkout_of(root) in places.working:
        grounds.git_folders = [(main / ".git").resolve()] * (main / ".git").is_dir()
    return grounds


def _expand(path: Path) -> Iterator[Path]:
    text = str(path).removesuffix("/**")
    matches = Path("/").glob(text[1:]) if "*" in text else [Path(text)]
    return (match.resolve() for match in matches)


def _ruled(policy: Policy, behavior: Behavior, tool: str) -> Iterator[Path]:
    """The paths that rules name. Those with wildcards are sought in the working folders."""
    places, wild = policy.places, list[PathPattern]()
    for rule in policy.rules.scoped(behavior, tool):
        where = {"root": places.root, "anchor": rule.anchor or places.root}
        specifier, home = rule.specifier or "", places.paths.home
        for pattern in path_patterns(specifier, **where, home=home, restricts=False):
            if not pattern.pattern:
                yield Path(pattern.folder).resolve()
            elif "**" not in pattern.pattern and behavior == "deny":
                yield from _expand(Path(pattern.folder + pattern.pattern[1:]))
        if behavior == "deny":
            wide = path_patterns(specifier, **where, home=home, restricts=True)
            wild += (pattern for pattern in wide if pattern.pattern)
    for top in places.working if wild else ():
        for folder, inner, files in os.walk(top):
            inner[:] = set(inner) - _NOT_SEARCHED
            for name in (*files, *(f"{name}/" for name in inner)):
                path = f"{folder}/{name}".lower()
                if any(pattern.clue in path and pattern.matches(path) for pattern in wild):
                    yield Path(folder, name).resolve()
