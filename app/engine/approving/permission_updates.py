"""The one place where rules, folders and the mode are changed: by the user, a hook or a host."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from roost.app.config.errors import RoostError
from roost.app.config.launch import Scope
from roost.app.config.settings import RuleText
from roost.app.engine.session import Session
from roost.app.permissions.rules import parse_rules
from roost.app.protocol.permission_update import Destination, PermissionUpdate
from roost.app.protocol.records import Grant, Granted

SCOPES: dict[Destination, Scope] = {
    "localSettings": "local",
    "projectSettings": "project",
    "userSettings": "user",
}


async def apply_update(session: Session, update: PermissionUpdate) -> None:
    """It binds the next call, and settles a question that it makes needless."""
    session = session.main
    if update.type == "setMode":
        await _set_mode(session, update)
        return
    _check(session, update)
    if update.destination == "session":
        session.record(Granted(Grant(update=update)))
    else:
        await _save(session, update.destination, partial(_change_list, update))
    session.questions.reconsider()
    if update.type == "addDirectories":
        for name in update.directories:
            directory = str(session.world.paths.expand(name, session.world.root).resolve())
            session.hooks.notify("DirectoryAdded", source="slash_command", directory=directory)


async def _set_mode(session: Session, update: PermissionUpdate) -> None:
    if not update.mode:
        raise RoostError("setMode needs a mode.")
    session.configure(mode="default" if update.mode == "manual" else update.mode)
    # Bypass is chosen anew for each launch.
    if update.destination != "session" and update.mode != "bypassPermissions":
        await _save(session, update.destination, lambda old: old.update(defaultMode=update.mode))


def _change_list(update: PermissionUpdate, permissions: dict[str, Any]) -> None:
    if not isinstance(current := permissions.get(update.key, []), list):
        raise RoostError(f"permissions.{update.key} in that file is not a list.")
    permissions[update.key] = update.applied_to(current)


def _check(session: Session, update: PermissionUpdate) -> None:
    world = session.world
    if update.type == "addDirectories":
        for name in update.directories:
            if "\0" in name or not world.paths.expand(name, world.root).is_dir():
                raise RoostError(f"{name} is not a folder.")
    elif update.type.endswith("Rules") and not update.behavior:
        raise RoostError(f"{update.type} needs a behavior: allow, ask or deny.")
    elif update.behavior and update.type in ("addRules", "replaceRules"):
        if update.behavior == "allow" and world.settings.values.allow_managed_permission_rules_only:
            raise RoostError("Managed settings accept only their own allow rules.")
        texts = (RuleText(update.behavior, str(rule), "Not saved") for rule in update.rules)
        for problem in parse_rules(texts)[1]:
            raise RoostError(problem)


async def _save(
    session: Session, destination: Destination, change: Callable[[dict[str, Any]], None]
) -> None:
    def save() -> None:
        with session.world.files.editing(SCOPES[destination]) as content:
            if not isinstance(permissions := content.setdefault("permissions", {}), dict):
                raise RoostError('"permissions" in that file is not an object.')
            change(permissions)

    async with session.questions.saving:
        await asyncio.to_thread(save)
    session.world.reload_settings()
