"""What the user has set for the screen: settings, keys and theme, kept in step with their files."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from roost.app.client.saving import save_setting
from roost.app.config.files import BrokenFile, stamp
from roost.app.config.launch import Launch
from roost.app.config.located import Members, read_members
from roost.app.config.settings import Settings, SettingsFiles
from roost.app.config.trust import Trust
from roost.keymaps.actions import BINDINGS
from roost.keymaps.user_file import Warn, changes_in
from roost.themes.custom import custom_palette
from roost.themes.palettes import PALETTES, Palette

T = TypeVar("T")
_MOST_WARNINGS = 5


class Preferences:
    def __init__(self, launch: Launch) -> None:
        self.settings = Settings(Trust.NONE, env=launch.env)
        self.palette = PALETTES["dark"]
        self.on_change: Callable[[], None] = lambda: None
        self.has_screen_reader = False
        self.previewed_theme: str | None = None
        """Shown in place of the saved one."""
        # Until the terminal answers for itself. The last number is its background's ANSI colour.
        self.is_terminal_dark = not launch.env.get("COLORFGBG", "").endswith((";7", ";15"))
        self._is_hurried = False
        self._warnings: list[str] = []
        self._versions: dict[str, object] = {}
        self.follow(launch)

    def follow(self, launch: Launch) -> None:
        self.launch, self._files = launch, SettingsFiles(launch)
        self.refresh()

    @property
    def theme(self) -> str:
        return self.previewed_theme or self.settings.values.theme

    @property
    def is_verbose(self) -> bool:
        values = self.settings.values
        by_setting = values.view_mode == "verbose" if values.view_mode else values.verbose
        return self.launch.flags.verbose or by_setting

    def preview(self, theme: str | None) -> None:
        self.previewed_theme = theme
        self.refresh()

    def hurry(self, is_hurried: bool) -> None:
        """Leave code uncoloured meanwhile: the first use of a lexer takes as long as a screen."""
        self._is_hurried = is_hurried
        self.refresh()

    def save(self, key: str, value: object) -> str:
        """Gives a warning if another file still decides."""
        overruled = save_setting(self.launch, key, value)
        self.refresh()
        return overruled

    def refresh(self) -> None:
        """Take in whatever has changed."""
        # The session reports a broken settings file; the screen just stays as it is.
        with suppress(BrokenFile):
            self.settings = self._files.current()
        values = self.settings.values
        is_changed = self._has_changed("settings", values)
        key_files = self._own("keybindings.json")
        if self._has_changed("keys", [*map(stamp, key_files)]):
            BINDINGS.customise(
                change
                for path in key_files
                for change in self._read(path, lambda *read: [*changes_in(*read)]) or ()
            )
            is_changed = True
        file = self.custom_themes().get(self.theme) if ":" in self.theme else None
        is_plain = values.syntax_highlighting_disabled or self._is_hurried
        version = (self.theme, self.is_terminal_dark, is_plain, file and stamp(file))
        if self._has_changed("theme", version):
            palette = self._palette(file)
            self.palette = replace(palette, highlights_syntax=False) if is_plain else palette
            is_changed = True
        if is_changed:
            self.on_change()

    def custom_themes(self) -> dict[str, Path]:
        from roost.app.config.plugins.finding import plugin_themes

        files = (path for folder in self._own("themes") for path in sorted(folder.glob("*.json")))
        own = {f"custom:{path.stem}": path for path in files}
        return plugin_themes(self.launch, self.settings) | own

    def take_warnings(self) -> list[str]:
        """What was wrong with the files read since the last call."""
        warnings, self._warnings = self._warnings, []
        if (more := len(warnings) - _MOST_WARNINGS) > 1:
            warnings[_MOST_WARNINGS:] = [f"There are {more} more such warnings."]
        return warnings

    def _own(self, name: str) -> list[Path]:
        """Claude Code's, and then Roost's, which wins."""
        paths = self.launch.paths
        return [] if self.launch.is_safe_mode else [paths.claude / name, paths.roost / name]

    def _has_changed(self, name: str, version: object) -> bool:
        before, self._versions[name] = self._versions.get(name), version
        return before != version

    def _palette(self, file: Path | None) -> Palette:
        if file:
            return self._read(file, custom_palette) or PALETTES["dark"]
        if self.theme == "auto":
            return PALETTES["dark" if self.is_terminal_dark else "light"]
        if self.theme not in PALETTES and not self.launch.is_safe_mode:
            self._warnings.append(f'There is no theme "{self.theme}". /theme lists them.')
        return PALETTES.get(self.theme, PALETTES["dark"])

    def _read(self, path: Path, parse: Callable[[Members, Warn], T]) -> T | None:
        name = self.launch.paths.shorten(path)

        def warn(line: int, problem: str) -> None:
            self._warnings.append(f"{name}: line {line}: {problem}")

        try:
            return parse(read_members(path), warn)
        # The second read of a file can meet an editor's save.
        except (BrokenFile, OSError, ValueError) as error:
            cause = str(error).removeprefix(f"{path}: ")
            self._warnings.append(f"{name}: {cause}. The file is ignored until it is mended.")
            return None
