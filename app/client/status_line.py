"""Running the user's `statusLine` command."""

import asyncio
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from roost.app.client.preferences import Preferences
from roost.app.client.session import SessionClient
from roost.app.config.child import Flooded, in_shell, run_child
from roost.app.config.errors import RoostError
from roost.app.config.schema import StatusCommand
from roost.app.config.trust import Trust
from roost.app.protocol.topics.footer import StatusFacts

_DEBOUNCE_SECONDS = 0.3
_TIME_LIMIT = 30
_MOST_BYTES = 32_000
_MOST_LINES = 8


def status_command(preferences: Preferences) -> StatusCommand | None:
    settings = preferences.settings
    values = settings.values
    if not (values.status_line and values.status_line.command) or settings.trust is Trust.NONE:
        return None
    if values.restricts_hooks or preferences.launch.is_safe_mode:
        managed = [e.value for e in settings.entries if e.key == "statusLine" and e.is_managed]
        return msgspec.convert(managed[-1], StatusCommand) if managed else None
    return values.status_line


class StatusLine:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self.command: StatusCommand | None = None
        self.lines: list[str] = []
        """As printed, escape sequences included."""
        self._on_change = on_change
        self._cause: object = None
        self._task: asyncio.Task[None] | None = None

    def follow(self, session: SessionClient, size: tuple[int, int], more: dict[str, Any]) -> None:
        """Run it again if anything has changed. `more` is what only the client knows."""
        status, command = session.status, status_command(session.front_end.preferences)
        if session.host:
            command = None  # It would run here, in a folder and on facts of the host's choosing.
        facts = (status.context_tokens, status.cost, status.mode, status.model, status.effort)
        cause = command and (
            session.id,
            command,
            size,
            more,
            facts,
            status.name,
            session.is_working,
        )
        if cause == self._cause:
            return
        delay = _DEBOUNCE_SECONDS if self._task else 0
        self._cancel()
        self.command, self._cause = command, cause
        if command:
            self._task = asyncio.create_task(self._keep_fresh(session, command, size, more, delay))
        else:
            self._show("")

    def stop(self) -> None:
        self._cancel()
        self.command = self._cause = None
        self._show("")

    def _cancel(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None

    async def _keep_fresh(
        self,
        session: SessionClient,
        command: StatusCommand,
        size: tuple[int, int],
        more: dict[str, Any],
        delay: float | None,
    ) -> None:
        while delay is not None:
            await asyncio.sleep(delay)
            if session.outage:
                self._cause = None
                return
            output = ""
            with suppress(RoostError, OSError, ValueError, Flooded):
                facts = await session.service.request(StatusFacts(session.id)) | more
                env = session.front_end.preferences.settings.env | {
                    "COLUMNS": str(size[0]),
                    "LINES": str(size[1]),
                    "CLAUDE_PROJECT_DIR": facts["workspace"]["project_dir"],
                }
                output = await _run(command.command, facts, env)
            self._show(output)
            delay = command.refresh_interval

    def _show(self, output: str) -> None:
        if (lines := output.rstrip().splitlines()[:_MOST_LINES]) != self.lines:
            self.lines = lines
            self._on_change()


async def _run(command: str, facts: dict[str, Any], env: Mapping[str, str]) -> str:
    code, output, _ = await run_child(
        in_shell(command),
        facts["cwd"],
        env,
        stdin=msgspec.json.encode(facts) + b"\n",
        stderr=subprocess.DEVNULL,
        seconds=_TIME_LIMIT,
        most_bytes=_MOST_BYTES,
    )
    return "" if code else output.decode(errors="replace")
