"""The hooks for changes on disk: FileChanged, ConfigChange and CwdChanged."""

import asyncio
from pathlib import Path

from roost.app.config.files import Stamp, stamp
from roost.app.config.settings import Entry, Settings
from roost.app.engine.feature import Feature
from roost.app.engine.features.hooks.runner import Hooks
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.extensions.hooks.outcome import Outcome
from roost.app.tools.base import Tool

_LOOK_SECONDS = 1


class WatchHooks(Feature):
    """Nothing is watched unless a hook asks for it."""

    main_only = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._hooks = session.world.feature(Hooks)
        self._hooks.on_outcome.append(self._follow_watch_paths)
        session.world.may_adopt = self._may_adopt
        self._directory = session.world.directory
        self._named: list[Path] = []
        self._stamps: dict[Path, Stamp | None] = {}
        self._proposed: Settings | None = None
        self._judged: Settings | None = None
        self._watcher: asyncio.Task[None] | None = None
        self._looking = asyncio.Lock()

    def opened(self, *, by_user: bool) -> None:
        self._directory = self.session.world.directory
        self._stamps = {path: stamp(path) for path in self._watched()}
        self._keep_watching()

    async def before_request(self) -> None:
        self._keep_watching()
        await self._look()

    async def before_approval(self, call: PendingCall, tool: Tool) -> Tool:
        await self._look()
        return tool

    def _is_wanted(self) -> bool:
        return self._hooks.wants("FileChanged") or self._hooks.wants("ConfigChange")

    def _keep_watching(self) -> None:
        async def watch() -> None:
            while self._is_wanted():
                await asyncio.sleep(_LOOK_SECONDS)
                await self._look()

        if (not self._watcher or self._watcher.done()) and self._is_wanted():
            self._watcher = self.session.chores.start(watch())

    async def _look(self) -> None:
        async with self._looking:
            if (directory := self.session.world.directory) != self._directory:
                old, self._directory = self._directory, directory
                await self._hooks.fire("CwdChanged", old_cwd=str(old), new_cwd=str(directory))
            if self._is_wanted():
                await self._look_at_settings()
                await self._look_at_files()

    async def _look_at_files(self) -> None:
        before, self._stamps = self._stamps, {path: stamp(path) for path in self._watched()}
        for path, now in list(self._stamps.items()):
            if (old := before.get(path, now)) != now:
                event = "unlink" if not now else "change" if old else "add"
                await self._hooks.fire("FileChanged", file_path=str(path), event=event)

    def _watched(self) -> list[Path]:
        matchers = (hook.matcher for hook in self._hooks.active("FileChanged"))
        names = [name for matcher in matchers for name in matcher.split("|") if name.strip("*")]
        paths = [*(self._directory / name for name in names), *self._named]
        return [path for path in paths if "\0" not in str(path)]

    def _follow_watch_paths(self, outcome: Outcome) -> None:
        if (paths := outcome.last("watch_paths")) is not None:
            self._named = [self._directory / path for path in paths]
            self._stamps = {path: stamp(path) for path in self._watched()} | self._stamps

    def _may_adopt(self, settings: Settings) -> bool:
        """Edited settings wait for the ConfigChange hooks."""
        self._proposed = settings
        return not self._hooks.wants("ConfigChange")

    async def _look_at_settings(self) -> None:
        world = self.session.world
        world.reload_settings()
        if not (new := self._proposed) or new is world.settings or new is self._judged:
            return
        objections, changed = list[str](), _differences(world.settings.entries, new.entries)
        for entry in {entry.source: entry for entry in changed}.values():
            path = world.paths.expand(entry.source, Path(world.launch.directory))
            outcome = await self._hooks.fire(
                "ConfigChange", source=self._scope_of(entry, path), file_path=str(path)
            )
            if outcome.blocks:
                objections.append(f"The change to {entry.source} is not in force: {outcome.block}")
        self._judged = new
        if not objections or any(entry.is_managed for entry in changed):
            world.adopt(new)
        else:
            self.session.notice("warning", "\n".join(objections))

    def _scope_of(self, entry: Entry, path: Path) -> str:
        paths = self.session.world.paths
        if entry.is_managed:
            return "policy_settings"
        if path.name == "settings.local.json":
            return "local_settings"
        return "user_settings" if path.parent in (paths.claude, paths.roost) else "project_settings"


def _differences(old: list[Entry], new: list[Entry]) -> list[Entry]:
    return [*(e for e in old if e not in new), *(e for e in new if e not in old)]
