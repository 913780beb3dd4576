"""Gathering the sandbox's paths from the settings, the rules and the session."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from roost.app.config.project import checkout_of, main_checkout_of
from roost.app.config.runtime import Runtime
from roost.app.config.sandbox import Sandbox
from roost.app.config.schema import Behavior
from roost.app.permissions.folding import folded
from roost.app.permissions.patterns import PathPattern, path_patterns
from roost.app.permissions.places import Places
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

    def given(names: list[str], bases: Sequence[Path] = (root,)) -> list[Path]:
        named = {paths.expand(name, base) for name in names for base in bases}
        return [path for pattern in named for path in _expand(pattern)]

    grounds = Grounds(paths.home, hidden=[Runtime(paths).folder.resolve(), paths.credentials])
    grounds.hidden.append(paths.mcp_tokens)
    if files.disabled:
        grounds.own.append(Path("/"))
        grounds.read_only += (paths.roost, paths.claude.resolve())
        return grounds
    grounds.projects, grounds.own = [*places.working], [root]
    grounds.own += (path for path in places.own if path.is_relative_to(paths.jobs))
    guarded = [root, *_origins(places)]
    grounds.writable += (*given(files.allow_write), *_ruled(policy, "allow", "Edit"))
    grounds.read_only += (*given(files.deny_write, guarded), *_ruled(policy, "deny", "Edit"))
    grounds.read_only += (paths.roost, paths.claude.resolve())
    grounds.readable += (*given(files.allow_read), *NEEDS_TO_READ)
    grounds.readable += (paths.roost / name for name in _EXTENSIONS)
    secrets = [each.path for each in sandbox.credentials.files]
    grounds.hidden += given(files.deny_read + secrets, guarded)
    grounds.hidden += _ruled(policy, "deny", "Read")
    usual = [paths.home / name for name in _SECRETS_IN_HOME]
    usual += (paths.roost, paths.claude / ".credentials.json", paths.claude_state)
    grounds.hidden += {path.resolve() for path in usual} - set(grounds.readable)
    for git in _git_entries(places):
        (grounds.git_folders if git.is_dir() else grounds.read_only).append(git)
    return grounds


def _git_entries(places: Places) -> Iterator[Path]:
    """The `.git` folders and files of the project, and in or directly under a working folder."""
    main = main_checkout_of(places.root)
    # A repository of dotfiles in the home folder is not that of every project below it.
    if main and (main != places.paths.home or checkout_of(places.root) in places.working):
        yield (main / ".git").resolve()
    for folder in places.working:
        found = (*folder.glob(".git"), *folder.glob("*/.git"))
        # A link that a command has made must not open another repository to it.
        yield from (git for git in found if git.resolve() == git)


def _origins(places: Places) -> list[Path]:
    """Where a session in a worktree came from. What it denies in the project, it denies there."""
    main = main_checkout_of(places.root)
    if not main or main == checkout_of(places.root):
        return []
    return [path for path in places.readable if checkout_of(path) == main]


def _expand(path: Path) -> Iterator[Path]:
    text = str(path).removesuffix("/**")
    matches = Path("/").glob(text[1:]) if "*" in text else [Path(text)]
    return (match.resolve() for match in matches)


def _ruled(policy: Policy, behavior: Behavior, tool: str) -> Iterator[Path]:
    """The paths that rules name. Those with wildcards are sought in the working folders."""
    places, wild = policy.places, set[PathPattern]()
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
            wild.update(pattern for pattern in wide if pattern.pattern)
    for top in (*places.working, *_origins(places)) if wild else ():
        yield from _matches_under(top, wild)


def _matches_under(top: Path, patterns: set[PathPattern]) -> Iterator[Path]:
    for folder, inner, files in os.walk(top):
        inner[:] = set(inner) - _NOT_SEARCHED
        names = [*files, *(f"{name}/" for name in inner)]
        # Most folders have nothing that any pattern could match, which one look shows.
        listings = (listing := "/".join([folder, *names])), folded(listing)
        likely = [p for p in patterns if p.clue in listings[p.is_folded] or "/" in p.clue]
        for path in [f"{folder}/{name}" for name in names] if likely else ():
            folded_path = folded(path)
            if any(pattern.covers(path, folded_path) for pattern in likely):
                yield Path(path).resolve()
