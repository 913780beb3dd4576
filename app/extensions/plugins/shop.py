"""What every change to plugins and marketplaces works with."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from roost.app.config.errors import RoostError
from roost.app.config.files import editing_object, locked_file, make_private_folder
from roost.app.config.launch import Launch, Scope
from roost.app.config.plugins.finding import Survey
from roost.app.config.plugins.plugin import Plugin
from roost.app.config.plugins.stores import Install, Marketplace, Store, own_store
from roost.app.config.settings import Settings, SettingsFiles
from roost.app.config.trust import Trust, trust_root
from roost.app.extensions.plugins.archives import ORPHANED
from roost.app.extensions.plugins.origins import Confirm
from roost.app.extensions.sources import UNTRUSTED
from roost.app.protocol.text import did_you_mean

# A session that is running may still use a version that has been replaced.
_GRACE_SECONDS = 14 * 86_400


@dataclass
class Shop:
    launch: Launch
    confirm: Confirm
    """It may raise, to be asked again later, so nothing changes until it has answered."""
    said: list[str] = field(default_factory=list)

    @property
    def store(self) -> Store:
        return own_store(self.launch)

    @property
    def settings(self) -> Settings:
        return SettingsFiles(self.launch).current()

    def survey(self) -> Survey:
        return Survey(self.launch, self.settings)

    def plugin(self, name: str) -> Plugin:
        survey = self.survey()
        key = one_of(name, [*survey.plugins, *survey.broken], "installed plugin")
        if key not in survey.plugins:
            raise RoostError(f"{key}: {survey.broken[key]}")
        return survey.plugins[key]

    def marketplace(self, name: str) -> Marketplace:
        known = self.survey().marketplaces
        return known[one_of(name, list(known), "marketplace")]

    def project_of(self, scope: str) -> str | None:
        if scope == "user":
            return None
        if self.settings.trust < Trust.FULL:
            raise RoostError(f"The {scope} scope cannot be used: {UNTRUSTED}.")
        return str(trust_root(Path(self.launch.directory)))

    def switch(self, plugin: str, scope: Scope, is_on: bool | None) -> None:
        """None leaves it to the other settings files."""
        with self.setting("enabledPlugins", scope) as switches:
            switches[plugin] = is_on
            if is_on is None:
                del switches[plugin]

    @contextmanager
    def setting(self, key: str, scope: Scope) -> Iterator[dict[str, Any]]:
        self.project_of(scope)
        with SettingsFiles(self.launch).editing(scope) as content:
            if not isinstance(value := content.setdefault(key, {}), dict):
                raise RoostError(f"{key} in the {scope} settings is not an object.")
            yield value

    def save_installs(self, plugin: str, installs: list[Install]) -> None:
        with editing_object(self.store.installs_file) as content:
            content["version"] = 2
            content.setdefault("plugins", {})[plugin] = msgspec.to_builtins(installs)
            if not installs:
                del content["plugins"][plugin]

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Beside the cache, so that a finished folder moves there in one step."""
        with tempfile.TemporaryDirectory(prefix=".work-", dir=self.store.folder) as folder:
            yield Path(folder)

    @contextmanager
    def open(self) -> Iterator[None]:
        """One change at a time, across processes."""
        with locked_file(make_private_folder(self.store.folder) / ".lock"):
            yield
            self._sweep()

    def _sweep(self) -> None:
        installs = self.store.installs()
        used = {Path(each.install_path).parts[-3:] for all in installs.values() for each in all}
        for leftover in self.store.folder.glob(".work-*"):
            shutil.rmtree(leftover, ignore_errors=True)
        for version in self.store.folder.glob("cache/*/*/*/"):
            mark = version / ORPHANED
            if version.is_symlink():
                continue
            if version.parts[-3:] in used:
                mark.unlink(missing_ok=True)
            elif not os.path.lexists(mark):
                mark.touch()
            elif time.time() - mark.lstat().st_mtime > _GRACE_SECONDS:
                shutil.rmtree(version, ignore_errors=True)


def one_of(name: str, known: list[str], what: str) -> str:
    """`name` may leave out its `@marketplace`."""
    fitting = [key for key in dict.fromkeys(known) if name in (key, key.partition("@")[0])]
    if len(fitting) > 1:
        raise RoostError(f"Say which: {' or '.join(fitting)}.")
    if not fitting:
        names = known if "@" in name else [key.partition("@")[0] for key in known]
        advice = did_you_mean(name, names)
        raise RoostError(f"There is no {what} {name!r}.{advice}")
    return fitting[0]


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Name what a failure concerns."""
    try:
        yield
    except (RoostError, OSError) as error:
        raise RoostError(f"{subject}: {error}") from None
