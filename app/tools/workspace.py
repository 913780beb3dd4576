"""A session's world, as its tools see it."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol, TypeVar

from roost.app.config.paths import Paths
from roost.app.config.secrets import Secrets
from roost.app.model.table import Model
from roost.app.protocol.records import Seen
from roost.app.tools.background import Tasks
from roost.app.tools.errors import ToolError
from roost.app.tools.shell.jobs import Jobs

T = TypeVar("T")


class Workspace(Protocol):
    paths: Paths
    root: Path
    """Where the session was started."""
    umask: int
    jobs: Jobs
    tasks: Tasks

    @property
    def directory(self) -> Path:
        """The shell's current directory."""

    @property
    def env(self) -> dict[str, str]:
        """The environment for child processes."""

    @property
    def model(self) -> Model: ...

    @property
    def secrets(self) -> Secrets:
        """The credentials that tool output shows as `MASK`."""

    def feature(self, kind: type[T]) -> T:
        """This session's instance of an engine feature."""

    def seen(self, path: Path) -> Seen | None: ...

    def can_read_unasked(self, path: Path) -> bool: ...

    def hides(self, searched: Path) -> Callable[[str], bool]:
        """Tells which files a rule keeps out of the results of a search."""

    def is_working_folder(self, path: Path) -> bool: ...


def locate(workspace: Workspace, path: str) -> Path:
    if "\0" in path:
        raise ToolError("The path holds a null byte. Remove it.")
    return workspace.paths.expand(path, workspace.directory)


def display(workspace: Workspace, path: str) -> str:
    return workspace.paths.shorten(
        workspace.paths.expand(path, workspace.directory), workspace.root
    )
