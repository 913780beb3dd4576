"""Textual's terminal driver, with our own parser and a chance to tidy up."""

from collections.abc import Callable

from textual.drivers import linux_driver

from roost.app.desktop.terminal_input import InputParser

ASK_BACKGROUND = "\x1b]11;?\x1b\\"
REPORT_CHANGES, STOP_REPORTING = "\x1b[?2031h", "\x1b[?2031l"


class Driver(linux_driver.LinuxDriver):
    before_leaving: Callable[[], None] | None = None
    """Runs whenever the terminal is given back: to the shell, to an editor or for good."""

    def start_application_mode(self) -> None:
        # The driver makes its parser inside its thread, so there is no other way to supply one.
        vars(linux_driver)["XTermParser"] = InputParser
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def stop_application_mode(self) -> None:
        if self.before_leaving:
            self.before_leaving()
        super().stop_application_mode()
