"""The desktop that one browser tab shows. Its argument is a `Beside` in JSON, or empty."""

import os
import sys
from pathlib import Path

import msgspec
from msgspec.structs import replace

from roost.app.client.destinations import TheList
from roost.app.client.opening import Opening
from roost.app.config.errors import RoostError
from roost.app.config.hosts import Beside
from roost.app.config.launch import Launch
from roost.app.desktop.app import Desktop

# textual-serve sets these for this process. They would mislead the programs that a session runs.
_FOR_THE_SCREEN = ("TEXTUAL", "TERM_PROGRAM", "COLUMNS", "ROWS")


class BrowserDesktop(Desktop):
    def __init__(self, launch: Launch, session: str) -> None:
        super().__init__(launch, TheList())
        self._session = session

    async def open_first(self, opening: Opening) -> bool:
        async with self._opening_screen(self.launch) as switchboard:
            if row := switchboard.view.roster.row_of(self._session):
                await switchboard.attach(row)
            else:
                await switchboard.open_list()
        return True

    async def edit_file(self, path: Path) -> None:
        raise RoostError("The editor opens only in a terminal.")

    async def copy(self, text: str) -> str:
        self.copy_to_clipboard(text)
        return "Copied to the browser's clipboard."


def main() -> int:
    env = {key: value for key, value in os.environ.items() if not key.startswith(_FOR_THE_SCREEN)}
    beside = msgspec.json.decode(sys.argv[1] or "{}", type=Beside)
    launch = Launch.of(Path.cwd(), env, beside.flags, interactive=True)
    return BrowserDesktop(replace(launch, in_browser=True), beside.session).run_to_end()


if __name__ == "__main__":
    sys.exit(main())
