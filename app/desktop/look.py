"""The part of the application that follows the user's preferences and speaks to the terminal."""

import os
from operator import attrgetter
from typing import Any

from textual import events
from textual.driver import Driver as AnyDriver
from textual.drivers.linux_driver import LinuxDriver
from textual.screen import Screen

from roost.app.client.preferences import Preferences
from roost.app.client.terminal import Terminal
from roost.app.config.env import switch
from roost.app.config.launch import Launch
from roost.app.desktop.driver import (
    ASK_BACKGROUND,
    REPORT_CHANGES,
    STOP_REPORTING,
    Driver,
)
from roost.app.desktop.early_echo import EarlyEcho
from roost.app.desktop.terminal_input import BackgroundReported
from roost.themes.palettes import COLOURS, Palette
from roost.widgets.keys import KeyedApp
from roost.widgets.line_widget import LineWidget
from roost.widgets.theming import PAINTS_BLANKS_ITSELF, textual_theme

_RELOAD_SECONDS = 1
_colours_of = attrgetter("is_dark", *COLOURS)


class _Backdrop(Screen[object], inherit_bindings=False):
    """What shows until the main screen does."""

    BLANK = PAINTS_BLANKS_ITSELF


class ThemedApp(KeyedApp, inherit_bindings=False):
    early_echo: EarlyEcho | None = None

    def __init__(self, launch: Launch) -> None:
        # Without ANSI mode, Textual takes NO_COLOR to mean shades of grey.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.preferences = Preferences(launch)
        self.terminal = Terminal(self.preferences, self._write)
        self._palette: Palette | None = None
        self._is_tracking_background = False
        self._sync_available = switch(
            self.preferences.settings.env, "CLAUDE_CODE_FORCE_SYNC_OUTPUT"
        )
        self._use_palette()
        self.stylesheet.set_variables(self.get_css_variables())
        self.preferences.on_change = self._apply

    def show_warning(self, text: str) -> None:
        raise NotImplementedError

    @property
    def can_show_warnings(self) -> bool:
        raise NotImplementedError

    def allows(self, what: str) -> bool:
        return not switch(self.preferences.settings.env, f"CLAUDE_CODE_DISABLE_{what}")

    def get_default_screen(self) -> Screen[object]:
        return _Backdrop(id="_default")

    def get_driver_class(self) -> type[AnyDriver]:
        usual = super().get_driver_class()
        return Driver if usual is LinuxDriver else usual

    def _build_driver(self, *arguments: Any, **options: Any) -> AnyDriver:
        driver = super()._build_driver(*arguments, **options)
        if isinstance(driver, Driver):
            driver.early_echo, driver.before_leaving = self.early_echo, self._restore_terminal
        elif self.early_echo:
            self.early_echo.hand_over()
        return driver

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse every sheet a second time for the theme that it starts with."""
        if self.get_css_variables() != self.stylesheet._variables:
            super().refresh_css(animate)

    def on_mount(self) -> None:
        self.app_resume_signal.subscribe(self, lambda _: self._retake_terminal())
        self.set_interval(_RELOAD_SECONDS, self.reload_preferences, name="preferences")
        self._track_background()

    async def on_event(self, event: events.Event) -> None:
        is_click = isinstance(event, (events.MouseDown, events.MouseUp))
        if not is_click or self.allows("MOUSE_CLICKS"):
            await super().on_event(event)

    def post_display_hook(self) -> None:
        if switch(self.preferences.settings.env, "CLAUDE_CODE_ACCESSIBILITY") and self.screen_stack:
            from roost.app.desktop.magnifier import cursor_sequence

            self._write(cursor_sequence(self.screen))

    def on_app_focus(self) -> None:
        # For terminals that do not report a change by themselves.
        if self._is_tracking_background:
            self._write(ASK_BACKGROUND)

    def on_background_reported(self, report: BackgroundReported) -> None:
        if report.is_dark is None:
            self.on_app_focus()
        else:
            self.preferences.is_terminal_dark = report.is_dark
            self.preferences.refresh()

    def reload_preferences(self) -> None:
        self.preferences.refresh()
        if self.can_show_warnings:
            for warning in self.preferences.take_warnings():
                self.show_warning(warning)

    def action_app_redraw(self) -> None:
        self.screen.refresh(layout=True)

    action_chat_clear_input = action_chat_clear_screen = action_app_redraw

    def _apply(self) -> None:
        self._use_palette()
        self._track_background()
        for screen in self.screen_stack:
            for line in screen.query(LineWidget):
                line.redraw()

    def _use_palette(self) -> None:
        before, palette = self._palette, self.preferences.palette
        if before is palette:
            return
        self._palette = palette
        if not before or _colours_of(before) != _colours_of(palette):
            # Textual notices only a change of name.
            name = "roost-a" if self.theme != "roost-a" else "roost-b"
            self.register_theme(textual_theme(name, palette))
            self.theme = name
            if self.screen_stack:
                with self.batch_update():
                    self.refresh_css(animate=False)
        if self.screen_stack:
            self._repaint_whole()

    def _repaint_whole(self) -> None:
        """Left to Textual, each widget would take the new colours when its turn came."""
        for screen in self.screen_stack:
            for widget in screen._compositor.visible_widgets:
                widget.refresh()
        self.screen._compositor._dirty_regions.add(self.size.region)

    def _track_background(self) -> None:
        if (is_wanted := self.preferences.theme == "auto") != self._is_tracking_background:
            self._is_tracking_background = is_wanted
            self._write(REPORT_CHANGES + ASK_BACKGROUND if is_wanted else STOP_REPORTING)

    def _retake_terminal(self) -> None:
        self.terminal.resume()
        self._track_background()

    def _restore_terminal(self) -> None:
        self.terminal.restore()
        if self._is_tracking_background:
            self._is_tracking_background = False
            self._write(STOP_REPORTING)

    def _write(self, sequence: str) -> None:
        if self._driver and self._driver.can_suspend:
            self._driver.write(sequence)
