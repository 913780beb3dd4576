"""What a session must read from the disk before it can open."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.settings import Settings, SettingsFiles
from roost.app.engine.state import State
from roost.app.extensions.finding import all_sources
from roost.app.extensions.sources import Source
from roost.app.permissions.assembly import FOLDERS, granted
from roost.app.protocol.records import Grant


class Footing:
    def __init__(self, launch: Launch, state: State) -> None:
        if state.started:
            launch = replace(launch, directory=state.started.directory)
        if not Path(launch.directory).is_dir():
            raise RoostError(f"This session's folder, {launch.directory}, no longer exists.")
        self.launch = launch
        self.files = SettingsFiles(launch)
        self._found: tuple[object, list[Source]] | None = None

    @classmethod
    def surveyed(cls, launch: Launch, state: State) -> "Footing":
        """With everything read already. That blocks, for longer the larger the user's set-up."""
        footing = cls(launch, state)
        added = footing.added_folders(state.grants, Path(footing.launch.directory))
        footing.sources(footing.files.current(), added)
        return footing

    def sources(self, settings: Settings, added: list[Path]) -> list[Source]:
        """Several features ask for them while the session opens."""
        if not self._found or self._found[0] != (settings, added):
            self._found = (settings, added), all_sources(self.launch, settings, added)
        return self._found[1]

    def added_folders(self, grants: Sequence[Grant], root: Path) -> list[Path]:
        """From `--add-dir` and `/add-dir`. The setting only gives access to files."""
        names = granted(FOLDERS, self.launch, grants)
        return [self.launch.paths.expand(name, root) for name in names]
