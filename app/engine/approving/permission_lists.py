"""A session's rules and folders, each with its source, for /permissions."""

from collections.abc import Iterator
from pathlib import Path

from roost.app.engine.approving.permission_updates import SCOPES
from roost.app.engine.world import World
from roost.app.permissions.assembly import FOLDERS, THIS_SESSION, granted, rules_in_force
from roost.app.protocol.permission_update import Destination
from roost.app.protocol.topics.permissions import Listed


def lists_of(world: World) -> dict[str, list[Listed]]:
    world.reload_settings()
    destinations: dict[str, Destination] = {THIS_SESSION: "session"}
    destinations |= {world.files.name_of(scope): name for name, scope in SCOPES.items()}
    lists: dict[str, list[Listed]] = {"allow": [], "ask": [], "deny": []}
    for rule in rules_in_force(world.launch, world.settings, world.grants):
        lists[rule.behavior].append(Listed(rule.text, rule.source, destinations.get(rule.source)))
    folders: dict[Path, Listed] = {}
    for name, source in _folders(world):
        real = world.paths.expand(name, world.root).resolve()
        folders.setdefault(real, Listed(name, source, destinations.get(source)))
    return lists | {FOLDERS: [*folders.values()]}


def _folders(world: World) -> Iterator[tuple[str, str]]:
    yield str(world.root), "the project"
    for entry in world.settings.entries:
        if entry.key == f"permissions.{FOLDERS}":
            yield from ((name, entry.source) for name in entry.value)
    yield from ((name, THIS_SESSION) for name in granted(FOLDERS, world.launch, world.grants))
