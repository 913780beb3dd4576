"""The files that define servers and hold the user's choices about them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from roost.app.config.files import (
    LARGEST_STATE,
    BrokenFile,
    Stamp,
    editing_object,
    make_folders,
    read_object,
    stamp,
)
from roost.app.config.launch import Launch
from roost.app.config.project import checkout_of, project_folders
from roost.app.config.settings import SettingsFiles
from roost.app.config.trust import refuse_links, trust_root

SERVERS = "mcpServers"
PROJECT_FILE = ".mcp.json"
APPROVED, REJECTED, ALL_APPROVED = (
    "enabledMcpjsonServers",
    "disabledMcpjsonServers",
    "enableAllProjectMcpServers",
)
OwnScope = Literal["local", "project", "user"]


class ProjectState(Struct, frozen=True, rename="camel"):
    mcp_servers: dict[str, Any] = {}
    enabled_mcpjson_servers: list[str] = []
    disabled_mcpjson_servers: list[str] = []
    enabled_mcp_servers: list[str] = []
    disabled_mcp_servers: list[str] = []


class State(Struct, frozen=True, rename="camel"):
    mcp_servers: dict[str, Any] = {}
    projects: dict[str, ProjectState] = {}

    def project(self, launch: Launch) -> ProjectState:
        keys = launch.directory, str(trust_root(Path(launch.directory)))
        found = (self.projects.get(key, ProjectState()) for key in keys)
        return next((state for state in found if state != ProjectState()), ProjectState())


def read_state(path: Path) -> State:
    return _state(path, stamp(path))


@lru_cache(maxsize=4)
def _state(path: Path, _stamp: Stamp | None) -> State:
    try:
        return msgspec.convert(read_object(path, LARGEST_STATE), State)
    except msgspec.ValidationError as error:
        raise BrokenFile(path, str(error).replace("`", "")) from None


def project_files(launch: Launch) -> list[Path]:
    folders, names = (
        project_folders(Path(launch.directory)),
        (f".roost/{PROJECT_FILE}", PROJECT_FILE),
    )
    return [folder / name for folder in folders for name in names]


def entries_in(path: Path, *, may_be_bare: bool = False) -> dict[str, Any]:
    """A folder counts as no file: the sandbox reserves a missing file's name with one."""
    content = {} if os.path.isdir(path) else read_object(path)
    entries = content.get(SERVERS, content if may_be_bare or not content else None)
    if not isinstance(entries, dict):
        raise BrokenFile(path, f'expected an object under "{SERVERS}"')
    return entries


def own_file(launch: Launch, scope: OwnScope) -> Path:
    directory = Path(launch.directory)
    top = checkout_of(directory) or directory
    return top / ".roost" / PROJECT_FILE if scope == "project" else launch.paths.state


@contextmanager
def editing_entries(launch: Launch, scope: OwnScope) -> Iterator[dict[str, Any]]:
    path = own_file(launch, scope)
    if scope == "project":
        refuse_links(launch, path)
        make_folders(path.parent, 0o777 & ~launch.umask)
    with _editing_project(launch) if scope == "local" else editing_object(path) as content:
        if not isinstance(entries := content.setdefault(SERVERS, {}), dict):
            raise BrokenFile(path, f'expected an object under "{SERVERS}"')
        yield entries


def save_switch(launch: Launch, name: str, *, is_on: bool) -> None:
    """Both are recorded, since Claude Code's file may say the opposite."""
    with _editing_project(launch) as project:
        _move(project, name, "enabledMcpServers", "disabledMcpServers", to_first=is_on)


def save_approval(launch: Launch, name: str, *, is_given: bool, for_all: bool = False) -> None:
    with SettingsFiles(launch).editing("local") as content:
        _move(content, name, APPROVED, REJECTED, to_first=is_given)
        if for_all:
            content[ALL_APPROVED] = True


def forget_approvals(launch: Launch) -> None:
    if (files := SettingsFiles(launch)).local.exists():
        with files.editing("local") as content:
            for key in (APPROVED, REJECTED, ALL_APPROVED):
                content.pop(key, None)


@contextmanager
def _editing_project(launch: Launch) -> Iterator[dict[str, Any]]:
    root = str(trust_root(Path(launch.directory)))
    with editing_object(launch.paths.state) as state:
        yield state.setdefault("projects", {}).setdefault(root, {})


def _move(content: dict[str, Any], name: str, first: str, second: str, *, to_first: bool) -> None:
    for key, belongs in ((first, to_first), (second, not to_first)):
        others = [other for other in content.pop(key, None) or () if other != name]
        if names := others + ([name] if belongs else []):
            content[key] = names
