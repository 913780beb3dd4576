"""Completing paths: after `@`, and in a shell command."""

import os
import re
import shlex
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path

from roost.app.client.composing.completion import Item, Offer, Source
from roost.app.client.connection import Service
from roost.app.config.launch import Launch
from roost.app.protocol.topics.prompt import FindPaths

_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]*)|([^\s"#]*))\Z')
_SHELL_PATH = re.compile(r"(?<=[\s!=<>])[^\s!=<>'\"\\]*/[^\s'\"\\]*\Z")
_MOST_ITEMS = 100


def mentions(launch: Launch, service: Service) -> Source:
    async def find(start: int, query: str) -> Offer:
        paths = await service.request(FindPaths(launch, query))
        return Offer(start, [Item(_as_mention(path), path) for path in paths])

    def source(text: str) -> Offer | Awaitable[Offer] | None:
        if text.startswith("!") or not (match := _MENTION.search(text)):
            return None
        query = match[1] or match[2] or ""
        if query.startswith(("/", "~/", "./", "../")):
            paths = _listed(launch, query)
            return Offer(match.start(), [Item(_as_mention(path), path) for path in paths])
        return find(match.start(), query)

    return source


def shell_paths(launch: Launch) -> Source:
    def source(text: str) -> Offer | None:
        if not (text.startswith("!") and (match := _SHELL_PATH.search(text))):
            return None
        items = [Item(_as_argument(path), path) for path in _listed(launch, match[0])]
        # Enter runs the command as it stands, and Tab completes, as in a shell.
        return Offer(match.start(), items, is_preselected=False)

    return source


def _listed(launch: Launch, typed: str) -> list[str]:
    if launch.host:
        return []
    folder, _, start = typed.rpartition("/")
    found = []
    with suppress(OSError, ValueError):
        for entry in os.scandir(launch.paths.expand(f"{folder}/", Path(launch.directory))):
            is_hidden = entry.name.startswith(".") and not start
            if entry.name.startswith(start) and entry.name.isprintable() and not is_hidden:
                found.append(f"{folder}/{entry.name}{'/' if entry.is_dir() else ''}")
    return sorted(found)[:_MOST_ITEMS]


def _as_mention(path: str) -> str:
    is_folder = path.endswith("/")
    if re.search(r"[\s#]", path):
        return f'@"{path}' if is_folder else f'@"{path}" '
    return f"@{path}" + (" " if not is_folder else "")


def _as_argument(path: str) -> str:
    home = "~/" if path.startswith("~/") else ""
    return home + shlex.quote(path.removeprefix(home)) + (" " if not path.endswith("/") else "")
