"""Textual's terminal driver, taught to learn the terminal's background and to tidy up after us."""

import re
from collections.abc import Callable, Iterable

from textual._xterm_parser import XTermParser
from textual.drivers import linux_driver
from textual.message import Message

ASK_BACKGROUND = "\x1b]11;?\x1b\\"
REPORT_CHANGES, STOP_REPORTING = "\x1b[?2031h", "\x1b[?2031l"
_REPORT = re.compile(
    r"\x1b\]11;rgba?:([\da-f]{1,2})\w*/([\da-f]{1,2})\w*/([\da-f]{1,2})[\w/]*(?:\a|\x1b\\)|\x1b\[\?997;\dn"
)
_UNFINISHED_REPORT = re.compile(r"\x1b\]11;[\w:/]{0,24}\x1b?\Z")


class BackgroundReported(Message):
    def __init__(self, is_dark: bool | None) -> None:
        """None if the terminal said only that its colours have changed."""
        super().__init__()
        self.is_dark = is_dark


class ReportParser(XTermParser):
    """Textual would type the terminal's answers into the prompt."""

    _held = ""

    def feed(self, data: str) -> Iterable[Message]:
        if not data:
            yield from super().feed(data)
            return
        data, self._held = self._held + data, ""
        if unfinished := _UNFINISHED_REPORT.search(data):
            data, self._held = data[: unfinished.start()], unfinished[0]
        for report in _REPORT.finditer(data):
            yield BackgroundReported(_is_dark(report.groups()) if report[1] else None)
        if keys := _REPORT.sub("", data):
            yield from super().feed(keys)


def _is_dark(channels: Iterable[str]) -> bool:
    red, green, blue = (int(channel.ljust(2, channel), 16) for channel in channels)
    return 0.299 * red + 0.587 * green + 0.114 * blue < 128


class Driver(linux_driver.LinuxDriver):
    before_leaving: Callable[[], None] | None = None
    """Runs whenever the terminal is given back: to the shell, to an editor or for good."""

    def start_application_mode(self) -> None:
        # The driver makes its parser inside its thread, so there is no other way to supply one.
        vars(linux_driver)["XTermParser"] = ReportParser
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def stop_application_mode(self) -> None:
        if self.before_leaving:
            self.before_leaving()
        super().stop_application_mode()
