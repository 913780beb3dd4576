"""A line for each thing that a session does, for whoever has to find out why it did."""

import os
import re
import weakref
from datetime import UTC, datetime
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.files import make_private_folder
from roost.app.engine.features.monitoring.privacy import (
    Facts,
    Private,
    as_json,
    masked,
    secrets_in,
)
from roost.app.engine.session import Session
from roost.app.protocol.text import printable

_LONGEST_VALUE = 2_000
_WORD = re.compile(r"[\w./:@-]+")


class DebugLog:
    def __init__(self, session: Session) -> None:
        """Blocks."""
        self._session, self._secrets = session, secrets_in(session.world.settings.env)
        words = [word.lower() for word in session.launch.flags.debug or ()]
        self._wanted = {word for word in words if not word.startswith("!")}
        self._unwanted = {word[1:] for word in words if word.startswith("!")}
        self.path = _path_for(session)
        try:
            make_private_folder(self.path.parent)
            # A pipe that nobody reads must not hold up the worker.
            how = os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NONBLOCK
            self._file = os.open(self.path, how, 0o600)
        except OSError as error:
            raise RoostError(self._trouble(error)) from None
        # A session that fails to open is never closed.
        self.close = weakref.finalize(self, os.close, self._file)

    def write(self, category: str, name: str, facts: Facts) -> None:
        is_wanted = category not in self._unwanted and category in (self._wanted or {category})
        if not (is_wanted and self.close.alive):
            return
        words = [datetime.now(UTC).isoformat(timespec="milliseconds"), f"[{category}]", name]
        for key, value in facts.items():
            if isinstance(value, Private):
                # The conversation is in the session's log. This one is made to be shared.
                value = value.text if value.needs == "TOOL_DETAILS" else None
            if value not in (None, ""):
                text = masked(self._session.mask(str(value)), self._secrets, _LONGEST_VALUE)
                words.append(f"{key}={text if _WORD.fullmatch(text) else as_json(text)}")
        try:
            os.write(self._file, f"{printable(' '.join(words))}\n".encode())
        except OSError as error:
            self.close()
            self._session.live.advise(self._trouble(error))

    def _trouble(self, error: OSError) -> str:
        return f"Cannot write the debug log {self.path}: {error.strerror}."


def _path_for(session: Session) -> Path:
    launch = session.launch
    given = launch.flags.debug_file or session.world.settings.env.get("CLAUDE_CODE_DEBUG_LOGS_DIR")
    if not given:
        return session.history.folder / "debug.log"
    path = launch.paths.expand(given, Path(launch.directory))
    return path / f"{session.id}.log" if given.endswith("/") or path.is_dir() else path
