"""The things that can be imported, whichever agent they come from."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from roost.app.config.errors import RoostError
from roost.app.config.files import BrokenFile, make_folders
from roost.app.config.launch import Launch
from roost.app.config.settings import SettingsFiles
from roost.app.extensions.documents import read_text
from roost.app.extensions.mcp import files
from roost.app.extensions.mcp.definitions import identifier, read_spec
from roost.app.extensions.mcp.editing import add_server
from roost.app.extensions.plugins.archives import copy_folder

_RELATIVE_IMPORT = re.compile(r"(?<!\S)@(\.\.?/\S+|[\w-][\w./-]*\.md\b)")


@dataclass
class Offer:
    what: str
    origin: str
    target: str = ""
    bring: Callable[[], object] = lambda: None
    obstacle: str = ""
    caveat: str = ""
    """How it will differ."""

    @property
    def id(self) -> str:
        return f"{self.origin}: {self.what}"

    @property
    def label(self) -> str:
        return f"{self.what} from {self.origin}" + (f" ({self.caveat})" if self.caveat else "")


class Text(NamedTuple):
    """A command or an agent, in Roost's terms."""

    body: str
    fields: Mapping[str, Any]
    caveat: str = ""


class Server(NamedTuple):
    entry: dict[str, Any]
    directory: str = ""
    denied_tools: Iterable[str] = ()
    is_enabled: bool = True
    caveat: str = ""


@dataclass(frozen=True)
class Site:
    """The home folder or the project."""

    launch: Launch
    root: Path
    is_project: bool

    @property
    def own(self) -> Path:
        return self.root / ".roost" if self.is_project else self.launch.paths.roost

    def name(self, path: Path) -> str:
        return self.launch.paths.shorten(path, self.root if self.is_project else None)

    def instructions(self, path: Path, agent: str) -> Iterator[Offer]:
        target = self.own / "rules" / f"{agent}.md"

        def moved(match: re.Match[str]) -> str:
            imported = path.parent / match[1]
            return f"@{os.path.relpath(imported, target.parent)}" if imported.exists() else match[0]

        if os.path.isfile(path) and path.stat().st_size:
            convert = partial(_RELATIVE_IMPORT.sub, moved)
            yield self._text(
                "the instructions", path, target, lambda p: Text(convert(read_text(p)), {})
            )

    def texts(
        self, kind: str, folder: Path, pattern: str, convert: Callable[[Path], Text]
    ) -> Iterator[Offer]:
        """`kind` is `command` or `agent`."""
        for path in sorted(folder.glob(pattern)):
            name = path.relative_to(folder).with_suffix("")
            what = f"the {kind} {':'.join(name.parts)}"
            yield self._text(what, path, self.own / f"{kind}s" / f"{name}.md", convert)

    def skills(self, *folders: Path) -> Iterator[Offer]:
        for skill in (path.parent for each in folders for path in sorted(each.glob("*/SKILL.md"))):
            target = self.own / "skills" / skill.name
            bring = partial(self._copy, skill, target)
            yield self._offer(f"the skill {skill.name}", skill, target, bring)

    def servers(
        self,
        path: Path,
        read: Callable[[Path], Mapping[str, Any]],
        convert: Callable[[Any], Server],
    ) -> Iterator[Offer]:
        """A project's go in the local scope, since they may hold tokens."""
        scope: files.OwnScope = "local" if self.is_project else "user"
        state = files.read_state(self.launch.paths.state)
        present = (state.project(self.launch) if self.is_project else state).mcp_servers
        try:
            listed = read(path) if os.path.exists(path) else {}
        except RoostError as error:
            yield Offer("the MCP servers", self.name(path), obstacle=_cause(error, path))
            return
        for given, definition in listed.items():
            name = identifier(given)
            offer = Offer(f"the MCP server {name}", self.name(path), f"{scope} {name}")
            try:
                read_spec((server := convert(definition)).entry)
                offer.bring, offer.caveat = partial(self._add, scope, name, server), server.caveat
                offer.obstacle = "" if server.is_enabled else "it is turned off there"
            except RoostError as error:
                offer.obstacle = _cause(error, path)
            offer.obstacle = "Roost already has it" if name in present else offer.obstacle
            yield offer

    def _offer(self, what: str, path: Path, target: Path, bring: Callable[[], object]) -> Offer:
        offer = Offer(what, self.name(path), str(target), bring)
        if os.path.lexists(target):
            offer.obstacle = f"{self.name(target)} is already there"
        elif self.is_project and not path.resolve().is_relative_to(self.root):
            offer.obstacle = "it leads outside the project"
        return offer

    def _text(self, what: str, path: Path, target: Path, convert: Callable[[Path], Text]) -> Offer:
        try:
            text = convert(path)
        except RoostError as error:
            return Offer(what, self.name(path), obstacle=_cause(error, path))
        offer = self._offer(what, path, target, partial(self._write, target, text))
        offer.caveat = text.caveat
        return offer

    def _write(self, target: Path, text: Text) -> None:
        dump = partial(json.dumps, ensure_ascii=False)
        fields = "".join(
            f"{key}: {dump(v)}\n" for key, v in text.fields.items() if v not in ("", None)
        )
        self._make_folder_of(target)
        with target.open("x", encoding="utf-8") as file:
            file.write((f"---\n{fields}---\n" if fields else "") + f"{text.body.strip()}\n")

    def _copy(self, folder: Path, target: Path) -> None:
        self._make_folder_of(target)
        with TemporaryDirectory(dir=self.own) as scratch:
            copy_folder(folder, copy := Path(scratch, "copy"), folder.resolve().parent)
            shutil.move(copy, target)

    def _make_folder_of(self, target: Path) -> None:
        make_folders(target.parent, 0o777 & ~self.launch.umask if self.is_project else 0o700)

    def _add(self, scope: files.OwnScope, name: str, server: Server) -> None:
        entry = {key: value for key, value in server.entry.items() if value}
        if server.directory and "command" in entry:
            words = [str(self.launch.paths.expand(server.directory, self.root)), entry["command"]]
            arguments = ["-c", 'cd "$0" && exec "$@"', *words, *entry.get("args", ())]
            entry |= {"command": "sh", "args": arguments}
        # First, so that the server is never there without its limits.
        if rules := [f"mcp__{name}__{tool}" for tool in server.denied_tools]:
            with SettingsFiles(self.launch).editing(scope) as settings:
                denied = settings.setdefault("permissions", {}).setdefault("deny", [])
                denied += (rule for rule in rules if rule not in denied)
        add_server(self.launch, scope, name, entry)


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BrokenFile(path, f"it is not TOML: {error}") from None


def _cause(error: RoostError, path: Path) -> str:
    return str(error).removeprefix(f"{path}: ").removesuffix(".")
