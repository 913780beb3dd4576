"""Turning the archives that `--plugin-dir` and `--plugin-url` name into folders."""

import hashlib
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from roost.app.config.files import make_private_folder
from roost.app.config.launch import Launch
from roost.app.config.plugins.locks import refuse_sideloading
from roost.app.config.settings import SettingsFiles
from roost.app.extensions.plugins.archives import unpack
from roost.app.extensions.plugins.fetching import download
from roost.app.extensions.plugins.shop import about


def with_folders_only(launch: Launch) -> Launch:
    """Done once, by the command, so that a session that is loaded again runs the same files."""
    flags, settings = launch.flags, SettingsFiles(launch).current()
    refuse_sideloading(flags, settings.values)
    if launch.is_safe_mode:
        return launch
    cache, folders = make_private_folder(launch.paths.cache / "plugins"), []
    for given in (*flags.plugin_dirs, *flags.plugin_urls):
        with tempfile.TemporaryDirectory(dir=cache) as scratch, about(given.partition("?")[0]):
            if given in flags.plugin_urls:
                download(given, archive := Path(scratch, "archive"), settings.env)
                folders.append(_unpacked(archive, urlsplit(given).path, Path(scratch)))
            else:
                is_archive = Path(given).is_file()
                folders.append(
                    _unpacked(Path(given), given, Path(scratch)) if is_archive else given
                )
    return replace(launch, flags=replace(flags, plugin_dirs=tuple(folders), plugin_urls=()))


def _unpacked(archive: Path, named: str, scratch: Path) -> str:
    with archive.open("rb") as file:
        folder = scratch.parent / hashlib.file_digest(file, "sha256").hexdigest()[:16]
    # With no manifest, a plugin is named after its folder.
    home = folder / (re.sub(r"^\W|[^\w.-]", "_", Path(named).stem)[:100] or "plugin")
    if not home.exists():
        root = unpack(archive, scratch / "unpacked")
        folder.mkdir(exist_ok=True)
        with suppress(OSError):  # Another command has just done the same.
            root.rename(home)
    return str(home)
